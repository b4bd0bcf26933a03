#include "formats/array_file.hpp"

#include <fmt/format.h>

#include "formats/npy.hpp"
#include "formats/table.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lockstep {
namespace {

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

bool is_written_whole(const TextColumn::Cell& cell) {
  return cell.number.find_first_not_of("+-0123456789") == std::string::npos;
}

/// Digits alone are an integer however many there are, so that f64 never rounds one in silence.
bool is_whole(const TextColumn::Cell& cell) {
  return is_written_whole(cell) || fit_scalar(ElementType::i64, parse_number(cell.number).value());
}

LoadedArray from_text(std::string_view text, const std::string& column,
                      std::optional<ElementType> type) {
  const auto [cells, warnings, gaps] = read_column(text, column);
  const bool all_whole = !type && std::all_of(cells.begin(), cells.end(), is_whole);
  const HostArray items(type.value_or(all_whole ? ElementType::i64 : ElementType::f64),
                        cells.size());
  for (size_t index = 0; index < cells.size(); ++index) {
    try {
      const Scalar item = parse_scalar(items.type(), cells[index].number);
      if (!type && is_written_whole(cells[index]) &&
          item.number() != parse_number(cells[index].number)) {
        throw UsageError(
            fmt::format("f64, which this column's fractions need, would round {} to {:.0f}; give "
                        "-a type=f64 to accept that",
                        cells[index].number, item.number()));
      }
      items.set(index, item);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("line {}: {}", cells[index].line, error.what()));
    }
  }
  return {items, warnings, gaps};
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

ArrayFormat format_of(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".npy") return ArrayFormat::npy;
  return extension == ".csv" || extension == ".tsv" || extension == ".txt" ? ArrayFormat::text
                                                                           : ArrayFormat::raw;
}

LoadedArray load_array(const fs::path& path, const std::string& column,
                       std::optional<ElementType> type, bool is_raw) {
  std::error_code unknown_size;
  if (fs::file_size(path, unknown_size) > host_memory_bytes() / 2 && !unknown_size) {
    throw UsageError(path.string() + ": larger than half of this machine's memory");
  }
  const ArrayFormat format = is_raw ? ArrayFormat::raw : format_of(path);
  const std::string contents = format == ArrayFormat::text ? read_text_file(path) : read_file(path);
  try {
    if (format == ArrayFormat::text) return from_text(contents, column, type);
    if (format == ArrayFormat::raw)
      return {from_raw(contents, column, type.value_or(ElementType::u8))};
    const HostArray items = parse_npy(contents, column);
    return {converted(items, type.value_or(items.type()))};
  } catch (const UsageError& error) {
    throw UsageError(path.string() + ": " + error.what());
  }
}

void save_array(const fs::path& path, const HostArray& items) {
  const ArrayFormat format = format_of(path);
  AtomicFile file(path);
  if (format == ArrayFormat::npy) file.write(npy_header(items.type(), items.size()));
  if (format == ArrayFormat::text) {
    for (u64 index = 0; index < items.size(); ++index) file.write(items.at(index).text() + "\n");
  } else {
    file.write(as_text(items.bytes()));
  }
  file.commit();
}

}  // namespace lockstep
