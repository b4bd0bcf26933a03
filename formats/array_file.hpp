// Arrays in users' files. The extension chooses the format: .npy; .csv, .tsv or .txt; else raw.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/host_array.hpp"
#include "support/files.hpp"

namespace lockstep {

enum class ArrayFormat : u8 { npy, text, raw };
ArrayFormat format_of(const fs::path& path);

struct LoadedArray {
  HostArray items;
  std::vector<std::string> warnings = {};
  std::vector<size_t> gaps =
      {};  ///< for each empty cell of a table, how many items stand before it
};

/// Without `type`, items keep the file's own: for text, i64 if every value is whole and else f64;
/// for raw bytes, u8. A value that does not fit `type` is a UsageError.
LoadedArray load_array(const fs::path& path, const std::string& column,
                       std::optional<ElementType> type, bool is_raw = false);

/// Text has one value a line.
void save_array(const fs::path& path, const HostArray& items);

}  // namespace lockstep
