#pragma once

#include <map>

#include "checker/compile/headers.hpp"
#include "core/kernel_cache.hpp"

namespace lockstep::checker {

struct Compiled {
  std::string shared_object;
  std::string note;  ///< about the source, or empty
};

/// Makes modules for one checker device, and keeps them in the kernel cache.
class Compiler {
 public:
  Compiler(const DeviceInfo& device, const DeviceOptions& options);

  /// Throws a BuildError.
  Compiled build(const std::string& source, const std::string& options);

 private:
  Language language_;
  u64 wave_width_;
  bool use_cache_;
  Toolchain tools_;
  KernelCache cache_;
  std::map<std::vector<std::string>, Headers> headers_;  ///< by the command that makes them
};

}  // namespace lockstep::checker
