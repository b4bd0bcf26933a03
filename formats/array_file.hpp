// Arrays in users' files. The extension chooses the format, and where it names none, the contents
// do.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/host_array.hpp"
#include "formats/table_header.hpp"
#include "support/files.hpp"

namespace lockstep {

enum class ArrayFormat : u8 { npy, text, raw };
/// By the extension: .npy; .csv, .tsv or .txt; .bin or .raw.
std::optional<ArrayFormat> format_named_by(const fs::path& path);

struct LoadedArray {
  HostArray items;
  std::vector<std::string> warnings = {};
  /// For each empty cell of a table, how many items stand before it.
  std::vector<size_t> gaps = {};
  ArrayFormat format = ArrayFormat::raw;
};

/// A file or pipe, read once.
class ArrayFile {
 public:
  explicit ArrayFile(fs::path path, bool is_forced_raw = false);

  [[nodiscard]] ArrayFormat format() const { return format_; }
  [[nodiscard]] bool is_forced_raw() const { return is_forced_raw_; }
  /// Without `type`, items keep the file's own: for text, i64 if every value is whole and else f64;
  /// for raw bytes, u8. A value that does not fit `type` is a UsageError.
  [[nodiscard]] LoadedArray load(const ColumnChoice& column, std::optional<ElementType> type) const;

 private:
  fs::path path_;
  bool is_forced_raw_;
  ArrayFormat format_ = ArrayFormat::raw;
  std::string contents_;
};

/// Throws a UsageError if a value does not fit `type`.
HostArray converted(const HostArray& items, ElementType type);

/// Text has one value a line.
void write_array(AtomicFile& file, ArrayFormat format, const HostArray& items);
void save_array(const fs::path& path, const HostArray& items);

}  // namespace lockstep
