// What the checker's compilers made, reused for as long as the files that they read are unchanged.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "checker/compile/toolchain.hpp"
#include "core/kernel_cache.hpp"

namespace lockstep::checker {

/// The prerequisites in a file of Makefile rules, such as `-MD` writes.
std::vector<fs::path> read_dependencies(const fs::path& rules);

/// A line for each file, with its identity.
std::string stamp_of(const std::vector<fs::path>& files);
bool is_current(std::string_view stamp);

struct Built {
  std::string output;
  std::string note = {};  ///< about the source
  /// Those that were read, and those that would be read in their place if they appeared.
  std::vector<fs::path> files = {};
};

class BuildCache {
 public:
  BuildCache(const Toolchain& tools, const DeviceInfo& device, const DeviceOptions& options)
      : cache_(device, options, {tools.clang, tools.lower, tools.bitcode / "ockl.bc"}) {}

  /// `recipe` is everything but the files that decides the output.
  [[nodiscard]] std::optional<Built> load(const std::string& recipe) const;
  void store(const std::string& recipe, const Built& built) const;

 private:
  KernelCache cache_;
};

}  // namespace lockstep::checker
