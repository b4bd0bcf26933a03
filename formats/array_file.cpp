#include "formats/array_file.hpp"

#include <fmt/format.h>

#include "formats/npy.hpp"
#include "formats/table.hpp"
#include "formats/written_number.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lockstep {
namespace {

bool is_written_whole(std::string_view number) {
  return number.find_first_not_of("+-0123456789") == std::string::npos;
}

/// Without a fraction that is all zeros, so that "2.0" is as quick to read as "2".
std::string_view without_zero_fraction(std::string_view number) {
  const size_t last = number.find_last_not_of('0');
  return last != std::string_view::npos && last > 0 && number[last] == '.' &&
                 is_simple_number(number)
             ? number.substr(0, last)
             : number;
}

/// Digits alone are an integer however many there are, so that f64 never rounds one in silence.
bool is_all_whole(const TextColumn& column) {
  bool is_whole = true;
  if (column.has_only_digits) return true;
  column.for_each([&](std::string_view number, size_t) {
    return is_whole = is_written_whole(without_zero_fraction(number)) ||
                      fit_scalar(ElementType::i64, parse_number(number).value());
  });
  return is_whole;
}

LoadedArray from_text(std::string_view text, const ColumnChoice& choice,
                      std::optional<ElementType> type) {
  TextColumn column(text, choice);
  const HostArray items(type                   ? *type
                        : is_all_whole(column) ? ElementType::i64
                                               : ElementType::f64,
                        column.count);
  const bool has_floats = is_float(items.type());
  u64 index = 0;
  column.for_each([&](std::string_view number, size_t line) {
    try {
      const Scalar item =
          parse_scalar(items.type(), has_floats ? number : without_zero_fraction(number));
      constexpr size_t exact_digits = 15;
      if (!type && has_floats && number.size() > exact_digits && is_written_whole(number) &&
          item.number() != parse_number(number)) {
        throw UsageError(fmt::format(
            "f64, which this column's fractions need, would round {} to {:.0f}; {} to accept that",
            number, item.number(), choice.to_allow_rounding));
      }
      items.set(index++, item);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("line {}: {}", line, error.what()));
    }
    return true;
  });
  return {items, std::move(column.warnings), std::move(column.gaps), ArrayFormat::text};
}

/// Raw numbers are all but certain to hold a control byte, or to lack a digit.
bool looks_like_text(const std::string& bytes) {
  constexpr size_t sample_bytes = 4096;
  const auto sample = decode_text(bytes.substr(0, sample_bytes));
  const auto is_control = [](char letter) {
    return letter >= 0 && letter < ' ' && letter != '\n' && letter != '\t';
  };
  const bool is_wide_without_mark =
      contains(std::string_view(bytes).substr(0, sample_bytes), '\0') &&
      !bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff");
  return sample && !is_wide_without_mark && std::ranges::none_of(*sample, is_control) &&
         sample->find_first_of("0123456789") != std::string::npos;
}

HostArray from_raw(std::string_view bytes, const std::string& column, ElementType type) {
  if (!column.empty()) throw UsageError("raw bytes have no columns; tables end in .csv or .txt");
  if (bytes.size() % size_of(type) != 0) {
    throw UsageError(
        fmt::format("{} bytes are not whole items of {}", bytes.size(), name_of(type)));
  }
  HostArray items(type, bytes.size() / size_of(type));
  std::memcpy(items.bytes().data(), bytes.data(), bytes.size());
  return items;
}

}  // namespace

std::optional<ArrayFormat> format_named_by(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".npy") return ArrayFormat::npy;
  if (extension == ".bin" || extension == ".raw") return ArrayFormat::raw;
  if (extension == ".csv" || extension == ".tsv" || extension == ".txt") return ArrayFormat::text;
  return std::nullopt;
}

ArrayFile::ArrayFile(fs::path path, bool is_forced_raw)
    : path_(std::move(path)), is_forced_raw_(is_forced_raw) {
  std::error_code unknown_size;
  if (fs::file_size(path_, unknown_size) > host_memory_bytes() / 2 && !unknown_size)
    throw UsageError(path_.string() + ": larger than half of this machine's memory");
  const auto named = is_forced_raw ? ArrayFormat::raw : format_named_by(path_);
  contents_ = named == ArrayFormat::text ? read_text_file(path_)
                                         : read_file(path_, host_memory_bytes() / 2);
  if (named) {
    format_ = *named;
  } else if (contents_.starts_with("\x93NUMPY")) {
    format_ = ArrayFormat::npy;
  } else if (looks_like_text(contents_)) {
    format_ = ArrayFormat::text;
    auto text = decode_text(std::move(contents_));
    if (!text)
      throw UsageError(
          path_.string() +
          " starts as text and goes on as raw bytes; to read it as bytes, name it .bin");
    contents_ = std::move(*text);
  }
}

LoadedArray ArrayFile::load(const ColumnChoice& column, std::optional<ElementType> type) const {
  const bool is_taken_for_text = format_ == ArrayFormat::text && !format_named_by(path_);
  try {
    if (is_taken_for_text && type && size_of(*type) == 1)
      throw UsageError("it could be a table, which a name in .txt says, or bytes");
    if (format_ == ArrayFormat::text) return from_text(contents_, column, type);
    if (format_ == ArrayFormat::raw)
      return {from_raw(contents_, column.name, type.value_or(ElementType::u8))};
    const HostArray items = parse_npy(contents_, column.name);
    return {converted(items, type.value_or(items.type())), {}, {}, ArrayFormat::npy};
  } catch (const UsageError& error) {
    throw UsageError(fmt::format(
        "{}: {}{}", path_.string(), error.what(),
        is_taken_for_text ? ". The file holds text; to read it as raw bytes, name it .bin" : ""));
  }
}

HostArray converted(const HostArray& items, ElementType type) {
  if (type == items.type()) return items;
  HostArray result(type, items.size());
  for (u64 index = 0; index < items.size(); ++index) {
    const auto value = fit_scalar(type, items.at(index).number());
    if (!value) {
      throw UsageError(
          fmt::format("item {}: {} does not fit {}", index, items.at(index).text(), name_of(type)));
    }
    result.set(index, *value);
  }
  return result;
}

void write_array(AtomicFile& file, ArrayFormat format, const HostArray& items) {
  // NumPy has no bf16.
  if (format == ArrayFormat::npy && items.type() == ElementType::bf16)
    return write_array(file, format, converted(items, ElementType::f32));
  if (format == ArrayFormat::npy) file.write(npy_header(items.type(), items.size()));
  if (format == ArrayFormat::text) {
    for (u64 index = 0; index < items.size(); ++index) file.write(items.at(index).text() + "\n");
  } else {
    file.write(as_text(items.bytes()));
  }
}

void save_array(const fs::path& path, const HostArray& items) {
  AtomicFile file(path);
  write_array(file, format_named_by(path).value_or(ArrayFormat::raw), items);
  file.commit();
}

}  // namespace lockstep
