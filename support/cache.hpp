// The cache folder, which any number of processes share. Its entries are files and folders whose
// names end in a hash. The folder is bounded: the entries that were used longest ago go first.
#pragma once

#include <optional>

#include "support/files.hpp"

namespace lockstep {

/// $LOCKSTEP_CACHE_DIR, else "lockstep" in the user's cache folder. Empty if there is no home.
fs::path cache_directory();

/// Makes an entry the last to be removed.
void mark_cache_entry_used(const fs::path& entry);
/// Call this after adding an entry. Now and then it brings the cache back within
/// $LOCKSTEP_CACHE_MIB.
void note_cache_growth(std::uintmax_t bytes);

/// A folder in the cache, which is not removed while this object lives. Where the cache is off or
/// cannot be written, it is a temporary folder.
class CacheFolder {
 public:
  /// `name` starts with "checker-headers-" or "sources-", and ends in a `hash_text`.
  CacheFolder(const std::string& name, bool use_cache);

  [[nodiscard]] const fs::path& path() const { return path_; }
  /// Keeps other processes and threads from filling the folder until the result is destroyed.
  [[nodiscard]] Descriptor lock_for_writing() const;

 private:
  bool hold(const fs::path& folder);

  std::optional<TemporaryDirectory> temporary_;
  fs::path path_;
  Descriptor holder_;
};

}  // namespace lockstep
