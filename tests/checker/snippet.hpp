#pragma once

#include <string>
#include <vector>

#include "core/device.hpp"
#include "core/finding.hpp"
#include "support/files.hpp"

namespace lockstep {

/// One of the checker's devices, by its name such as "hip:sim64". It is shared between tests.
Device& checker_named(const std::string& id);

/// A source file on a checker. Its kernels take two buffers of 256 zeros.
class CheckedSource {
 public:
  /// Throws a BuildError.
  CheckedSource(Device& device, const fs::path& file)
      : device_(device), program_(device.build({"", {file}})) {}

  /// `more` are the arguments after the buffers.
  std::optional<Finding> run(const std::string& kernel, const Launch& shape,
                             const std::vector<KernelArg>& more, u64 seed);

  std::vector<int> a;
  std::vector<int> b;
  std::string notes;

 private:
  Device& device_;
  std::shared_ptr<const Program> program_;
};

/// The body of a kernel, whose first line is line 1 of snippet.hip or snippet.cl. It sees `int* a`
/// and `int* b` of 256 zeros each, its item `t` and group `g`, and `int FAULT`. Whatever stands
/// before a line "---" goes outside the kernel.
class Snippet : private TemporaryDirectory, public CheckedSource {
 public:
  /// Throws a BuildError.
  Snippet(Device& device, const std::string& text);

  /// Returns the finding, or an empty string.
  std::string run(const Launch& shape, u32 fault = 0, u64 seed = 0);
};

}  // namespace lockstep
