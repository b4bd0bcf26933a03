#pragma once

#include <string>
#include <vector>

#include "core/device.hpp"

namespace lockstep {

/// One of the checker's devices, by its name such as "hip:sim64". It is shared between tests.
Device& checker_named(const std::string& id);

/// The body of a kernel, whose first line is line 1 of snippet.hip or snippet.cl. It sees `int* a`
/// and `int* b` of 256 zeros each, its item `t` and group `g`, and `int FAULT`. Whatever stands
/// before a line "---" goes outside the kernel.
class Snippet {
 public:
  /// Throws a BuildError.
  Snippet(Device& device, const std::string& text);

  /// Returns the finding, or an empty string.
  std::string run(const Launch& shape, u32 fault = 0, u64 seed = 0);

  std::vector<int> a;
  std::vector<int> b;
  std::string notes;

 private:
  Device& device_;
  TemporaryDirectory folder_;
  std::unique_ptr<Kernel> kernel_;
};

}  // namespace lockstep
