#pragma once

#include <optional>

#include "backends/hip/runtime_compiler.hpp"
#include "core/compiler_input.hpp"

namespace lockstep::hip {

/// Compiles with nvcc or hipcc, which take host code and system headers. `options` are those of
/// `compiler_options`. Empty if that compiler is not installed. Throws a BuildError with its log.
std::optional<GpuCode> compile_offline(const CompilerInput& input,
                                       const std::vector<std::string>& options);

/// By the run-time compiler where that can take the source, and otherwise offline.
GpuCode compile_either_way(const CompilerInput& input, const std::vector<std::string>& options);

}  // namespace lockstep::hip
