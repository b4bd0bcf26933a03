#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/compiler_input.hpp"

namespace lockstep {

/// Compiled programs on disk. Entries are renamed into place and carry a checksum, so any number of
/// processes may share the folder, and a damaged entry is only a miss.
///
/// Driver developers' builds share one version string, so the key holds the build-id of every
/// library loaded when the cache is made. Compilers that load later are listed in the entry, which
/// is a miss once any of them has changed.
class KernelCache {
 public:
  /// `programs` are compilers that run as other processes.
  KernelCache(const DeviceInfo& device, const DeviceOptions& options,
              const std::vector<fs::path>& programs = {});

  /// Always a new one for a source that reads unknown files, since those may have changed.
  /// `settings` is whatever else steers the compiler.
  [[nodiscard]] std::string key(const CompilerInput& input, const std::string& settings) const;
  /// For a compiler that says which files it read. The caller must see that they are unchanged.
  [[nodiscard]] std::string key_of_text(const std::string& text) const;
  [[nodiscard]] std::optional<std::string> load(const std::string& key) const;
  /// A cache that cannot be written only costs time, so this does not fail.
  void store(const std::string& key, const std::string& binary) const;
  [[nodiscard]] std::string load_or_build(const std::string& key,
                                          const std::function<std::string()>& build) const;

 private:
  fs::path folder_;  ///< empty when caching is off
  std::map<std::string, std::string> libraries_;
  std::string toolchain_;
};

}  // namespace lockstep
