// Copies of a user's headers, for a compiler to read in place of the originals.
//
// OpenCL drivers and run-time compilers do not say which files they read, and their own caches look
// only at the source and the options. So the copies lie in a folder that is named by the hash of
// their contents: an edited header changes the options, and no build can see two versions of it.
// A copy is UTF-8, has lost the includes that are stubbed, and names its original with `#line`.
#pragma once

#include "core/include_scan.hpp"
#include "support/cache.hpp"

namespace lockstep {

class HeaderCopies {
 public:
  /// Writes nothing if the sources include nothing.
  HeaderCopies(IncludeScan scan, bool use_cache);

  [[nodiscard]] const IncludeScan& scan() const { return scan_; }
  /// Empty if there are no copies.
  [[nodiscard]] fs::path folder() const { return folder_ ? folder_->path() : fs::path(); }
  /// The options, after those that put the copies first in the search path.
  [[nodiscard]] std::vector<std::string> with_search_path(
      const std::vector<std::string>& options) const;
  /// What stands for one of the sources in the compiler's text.
  [[nodiscard]] std::string text_of_source(const std::string& name) const;
  [[nodiscard]] std::string text_of_headers() const;
  /// Writes the copies into another folder too.
  void write_copies(const fs::path& root) const;

 private:
  IncludeScan scan_;
  std::optional<CacheFolder> folder_;
};

}  // namespace lockstep
