#include "formats/npy.hpp"

#include <fmt/format.h>

#include <vector>

#include "support/arithmetic.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

/// The header's text from the value of `key` onwards.
std::string_view value_of(std::string_view header, const std::string& key) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) throw UsageError("the header has no '" + key + "'");
  return trim(header.substr(colon + 1));
}

struct Encoding {
  ElementType type;
  bool is_big_endian;
  u64 parts = 1;             ///< 2 for a complex number
  bool is_extended = false;  ///< C's long double, read as f64

  [[nodiscard]] u64 part_bytes() const { return is_extended ? sizeof(long double) : size_of(type); }
};

Encoding parse_descr(std::string_view value) {
  if (value.starts_with('[')) throw UsageError("structured arrays are not read; save one field");
  const std::string descr(value.substr(std::min<size_t>(1, value.size()),
                                       std::min<size_t>(value.find_first_of("'\"", 1) - 1, 16)));
  const std::string code = descr.substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
  const std::vector<std::string> numeric = {"i1", "i2", "i4", "i8", "u1", "u2",
                                            "u4", "u8", "f2", "f4", "f8"};
  if (code == "b1") return {ElementType::u8, false};
  if (code == "c8" || code == "c16")
    return {code == "c8" ? ElementType::f32 : ElementType::f64, descr[0] == '>', 2};
  if (code == "f16" || code == "c32")
    return {ElementType::f64, descr[0] == '>', code == "c32" ? 2U : 1U, true};
  if (!contains(numeric, code)) {
    throw UsageError("dtype '" + descr + "' is not a number");
  }
  return {parse_element_type(fmt::format("{}{}", code[0], 8 * (code[1] - '0'))), descr[0] == '>'};
}

std::vector<u64> parse_shape(std::string_view value) {
  const size_t end = value.find(')');
  if (!value.starts_with('(') || end == std::string_view::npos) {
    throw UsageError("the header's shape is not a tuple");
  }
  std::vector<u64> shape;
  for (const auto& part : split(value.substr(1, end - 1), ',')) {
    std::string_view digits = trim(part);
    if (digits.ends_with('L')) digits.remove_suffix(1);  // as Python 2 wrote them
    if (digits.empty()) continue;
    if (!is_digits(digits) || digits.size() > 18) throw UsageError("the header's shape is damaged");
    shape.push_back(std::stoull(std::string(digits)));
  }
  return shape;
}

u64 choose_column(const std::string& column, u64 columns) {
  if (column.empty() && columns == 1) return 0;
  if (is_digits(column) && column.size() < 18 && std::stoull(column) < columns) {
    return std::stoull(column);
  }
  throw UsageError(
      fmt::format("the array has {} columns; choose one by its number, from 0", columns));
}

Scalar decode(const Encoding& encoding, std::string_view stored, u64 row) {
  std::array<char, sizeof(long double)> bytes{};
  stored.copy(bytes.data(), encoding.part_bytes());
  if (encoding.is_big_endian) std::reverse(bytes.data(), bytes.data() + encoding.part_bytes());
  Scalar value{encoding.type, 0};
  std::memcpy(&value.bits, bytes.data(), size_of(encoding.type));
  if (!encoding.is_extended) return value;
  long double extended = 0;
  std::memcpy(&extended, bytes.data(), sizeof extended);
  const auto narrowed = fit_scalar(encoding.type, extended);
  if (!narrowed) throw UsageError(fmt::format("item {} does not fit f64", row));
  return *narrowed;
}

struct Contents {
  Encoding encoding;
  std::vector<u64> shape;
  bool by_columns;
  std::string_view items;

  [[nodiscard]] u64 item_bytes() const { return encoding.part_bytes() * encoding.parts; }
  [[nodiscard]] bool is_as_in_memory() const {
    return !encoding.is_big_endian && item_bytes() == size_of(encoding.type);
  }
  /// `number` is what a message calls the item.
  [[nodiscard]] Scalar at(u64 index, u64 number) const {
    const std::string_view stored = items.substr(index * item_bytes(), item_bytes());
    if (encoding.parts > 1 &&
        decode(encoding, stored.substr(item_bytes() / 2), number).number() != 0) {
      throw UsageError(
          fmt::format("item {} has an imaginary part; save the real parts alone", number));
    }
    return decode(encoding, stored, number);
  }
};

Contents parse_contents(std::string_view bytes) {
  constexpr size_t longest_preamble = 12;
  if (!bytes.starts_with(magic) || bytes.size() < longest_preamble) {
    throw UsageError("not a .npy file");
  }
  const int version = static_cast<u8>(bytes[magic.size()]);
  if (version < 1 || version > 3) throw UsageError(fmt::format("unknown .npy version {}", version));
  const size_t length_bytes = version == 1 ? 2 : 4;
  size_t header_bytes = 0;
  std::memcpy(&header_bytes, bytes.data() + magic.size() + 2, length_bytes);
  bytes.remove_prefix(magic.size() + 2 + length_bytes);
  if (header_bytes > bytes.size()) throw UsageError("the file ends inside its header");
  const std::string_view header = bytes.substr(0, header_bytes);
  bytes.remove_prefix(header_bytes);

  Contents contents{parse_descr(value_of(header, "descr")), parse_shape(value_of(header, "shape")),
                    value_of(header, "fortran_order").starts_with("True"), bytes};
  u64 declared = contents.item_bytes();
  for (const u64 size : contents.shape) declared = saturating_multiply(declared, size);
  if (declared != bytes.size()) {
    throw UsageError(fmt::format("the header declares {} bytes of items, and {} follow", declared,
                                 bytes.size()));
  }
  return contents;
}

}  // namespace

HostArray parse_npy(std::string_view bytes, const std::string& column) {
  const Contents contents = parse_contents(bytes);
  std::vector<u64> shape = contents.shape;
  if (shape.size() > 2)
    throw UsageError(fmt::format("the array has {} dimensions; 1 or 2 are read", shape.size()));
  shape.resize(2, 1);
  const u64 chosen = choose_column(column, shape[1]);
  HostArray items(contents.encoding.type, shape[0]);
  if (contents.is_as_in_memory() && (contents.by_columns || shape[1] == 1)) {
    contents.items.copy(reinterpret_cast<char*>(items.bytes().data()), items.bytes().size(),
                        chosen * items.bytes().size());
    return items;
  }
  for (u64 row = 0; row < shape[0]; ++row)
    items.set(
        row,
        contents.at(contents.by_columns ? chosen * shape[0] + row : row * shape[1] + chosen, row));
  return items;
}

ShapedArray parse_whole_npy(std::string_view bytes) {
  const Contents contents = parse_contents(bytes);
  const HostArray items(contents.encoding.type, contents.items.size() / contents.item_bytes());
  if (contents.is_as_in_memory() && !contents.by_columns) {
    contents.items.copy(reinterpret_cast<char*>(items.bytes().data()), items.bytes().size());
    return {items, contents.shape};
  }
  for (u64 index = 0; index < items.size(); ++index) {
    // In Fortran's order the last coordinate is the most significant.
    u64 stored_by_columns = 0;
    u64 rest = index;
    for (size_t dimension = contents.shape.size(); dimension-- > 0;
         rest /= contents.shape[dimension])
      stored_by_columns =
          stored_by_columns * contents.shape[dimension] + rest % contents.shape[dimension];
    items.set(index, contents.at(contents.by_columns ? stored_by_columns : index, index));
  }
  return {items, contents.shape};
}

std::string npy_header(ElementType type, u64 count) {
  // Padded so that the items start at byte 128.
  constexpr char text_bytes = 118;
  const std::string fields =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({},), }}",
                  size_of(type) == 1 ? '|' : '<', name_of(type)[0], size_of(type), count);
  return std::string(magic) + std::string{1, 0, text_bytes, 0} +
         fmt::format("{:<{}}\n", fields, text_bytes - 1);
}

}  // namespace lockstep
