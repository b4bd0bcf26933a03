#pragma once

#include <functional>

#include "core/compiler_input.hpp"

namespace lockstep {

/// What a device was asked to build and launch, kept to explain a failure.
struct Trace {
  std::vector<CompilerInput> builds;
  std::vector<std::string> launches;
  /// Called before each recorded step runs, since that step may end the process.
  std::function<void(const Trace&)> on_change = [](const Trace&) {};
};

}  // namespace lockstep
