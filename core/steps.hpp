#pragma once

#include <functional>

namespace lockstep {

/// Runs one named step of a plan. A harness may pass its own, to time each.
using StepRunner = std::function<void(const char* name, const std::function<void()>& work)>;

inline void run_step(const char* /*name*/, const std::function<void()>& work) { work(); }

}  // namespace lockstep
