#pragma once

#include <boost/context/fiber.hpp>
#include <exception>
#include <functional>

#include "checker/program/module_format.hpp"

namespace lockstep::checker {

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

  /// The lowest of its `stack_bytes` addresses. As many bytes above them are free for their taints.
  [[nodiscard]] std::uintptr_t stack_begin() const { return stack_begin_; }

 private:
  boost::context::fiber context_;
  boost::context::fiber caller_;
  std::uintptr_t stack_begin_;
  const std::function<void()>* task_ = nullptr;
  std::exception_ptr error_;
  bool is_abandoned_ = false;
};

}  // namespace lockstep::checker
