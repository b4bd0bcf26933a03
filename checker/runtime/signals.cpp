#include <fmt/format.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <cstring>

#include "checker/runtime/runtime.hpp"

namespace lockstep::checker {
namespace {

Finding diagnose_signal(const Runtime& runtime, int signal, const void* address,
                        const CallStack& call) {
  if (signal == SIGXCPU) {
    return diagnose_host(
        Finding::Kind::deadline, "host code was still running when the program's time was up,",
        call,
        "try a smaller input or a longer --timeout. If it waits for a kernel's flag: the checker "
        "runs a kernel only when a call such as hipStreamQuery waits for it");
  }
  const std::string name = fmt::format("SIG{}", sigabbrev_np(signal));
  if (!runtime.running_kernel.empty())
    return {Finding::Kind::crash,
            fmt::format("the checker ended with {} in the kernel {}", name, runtime.running_kernel),
            {}};
  if (signal == SIGSEGV && runtime.memory.is_ours(address)) {
    if (const auto lost = runtime.memory.explain(reinterpret_cast<u64>(address), 1))
      return diagnose_host(Finding::Kind::guard, "host code uses " + lost->where, call,
                           lost->remedy);
    return diagnose_host(Finding::Kind::crash,
                         fmt::format("host code ends with {}, since it uses {},", name,
                                     runtime.memory.find(address)->describe()),
                         call, "copy it to the host first, or use managed memory");
  }
  return diagnose_host(Finding::Kind::crash, "host code ends with " + name, call, "");
}

void on_signal(int signal, siginfo_t* details, void* /*context*/) {
  Runtime& runtime = Runtime::get();
  // The handler has been reset, so this ends a child as the signal would have.
  if (runtime.settings.is_child()) return void(std::raise(signal));
  std::array<char, 8> number{};
  std::to_chars(number.data(), &number.back(), signal);
  send(Message::signal, number.data());
  // The rest needs a heap, which the crash may have spoilt or left locked.
  constexpr unsigned patience_seconds = 5;
  alarm(patience_seconds);
  const CallStack call = CallStack::here(__builtin_return_address(0));
  runtime.verdicts.end_with(diagnose_signal(runtime, signal, details->si_addr, call));
}

}  // namespace

void watch_signals() {
  // A stack of its own, for when the program's has overflowed.
  static std::array<char, 256 << 10> stack;
  const stack_t own_stack{stack.data(), 0, stack.size()};
  sigaltstack(&own_stack, nullptr);
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGXCPU})
    sigaction(signal, &action, nullptr);
  // The first one loads the unwinder.
  CallStack::here();
}

}  // namespace lockstep::checker
