#pragma once

#include <boost/context/fiber.hpp>
#include <exception>
#include <functional>

#include "backends/hip/sim/simulated_module.hpp"

namespace lockstep::sim {

/// A stack that runs one task after another, since making one costs more than most work-items do.
class Fiber {
 public:
  Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  /// Runs until the task ends, which returns true, or suspends. Starts `task` if none is under way.
  /// Rethrows what the task throws.
  bool resume(const std::function<void()>& task);
  /// Called by the task.
  void suspend();
  /// Unwinds a task that is under way.
  void abandon();

  [[nodiscard]] MemoryRange stack() const { return stack_; }

 private:
  boost::context::fiber context_;
  boost::context::fiber caller_;
  MemoryRange stack_;
  const std::function<void()>* task_ = nullptr;
  std::exception_ptr error_;
  bool is_abandoned_ = false;
};

}  // namespace lockstep::sim
