#include "checker/engine/fiber.hpp"

#include <atomic>
#include <boost/context/protected_fixedsize_stack.hpp>

namespace lockstep::checker {
namespace {

namespace context = boost::context;

struct Abandoned {};

}  // namespace

Fiber::Fiber() {
  context::protected_fixedsize_stack allocator(2 * stack_bytes);
  const context::stack_context stack = allocator.allocate();
  stack_begin_ = reinterpret_cast<std::uintptr_t>(stack.sp) - 2 * stack_bytes;
  // Stacks that all start at one page offset would share a few cache sets.
  static std::atomic<size_t> made = 0;
  const size_t unused = stack_bytes + made++ % 16 * 128;
  const context::preallocated place(static_cast<char*>(stack.sp) - unused, stack.size - unused,
                                    stack);
  context_ = context::fiber(std::allocator_arg, place, allocator, [this](context::fiber&& caller) {
    caller_ = std::move(caller);
    while (task_ != nullptr) {
      try {
        (*task_)();
      } catch (const Abandoned&) {
        is_abandoned_ = false;
      } catch (...) {
        error_ = std::current_exception();
      }
      task_ = nullptr;
      caller_ = std::move(caller_).resume();
    }
    return std::move(caller_);
  });
}

Fiber::~Fiber() {
  abandon();
  context_ = std::move(context_).resume();  // With no task, the loop ends.
}

bool Fiber::resume(const std::function<void()>& task) {
  if (task_ == nullptr) task_ = &task;
  context_ = std::move(context_).resume();
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  return task_ == nullptr;
}

void Fiber::suspend() {
  caller_ = std::move(caller_).resume();
  if (is_abandoned_) throw Abandoned{};
}

void Fiber::abandon() {
  if (task_ == nullptr) return;
  is_abandoned_ = true;
  context_ = std::move(context_).resume();
}

}  // namespace lockstep::checker
