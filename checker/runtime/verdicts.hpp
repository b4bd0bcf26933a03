#pragma once

#include <set>

#include "checker/analyses/reporter.hpp"
#include "checker/runtime/call_stack.hpp"
#include "checker/runtime/protocol.hpp"
#include "support/stopwatch.hpp"

namespace lockstep::checker {

/// Safe in a signal's handler.
void send(Message kind, std::string_view text = "");
/// Sends the program's buffered output first, and runs none of its exit handlers.
[[noreturn]] void end_program();

/// A finding in host code. `deed` is such as "hipFree frees", and the line is put after it.
Diagnosis diagnose_host(const std::string& detector, const std::string& deed, const CallStack& call,
                        const std::string& remedy);

/// Tells `lockstep check` of each finding and note once, and ends the program when going on would
/// show nothing more.
class Verdicts {
 public:
  explicit Verdicts(Reporter& reporter);

  void raise(const Diagnosis& found) { reporter_.raise(found); }
  void note(const std::string& text);
  /// Call this often.
  void keep_up();

 private:
  void on_finding(const Diagnosis& found);

  Reporter& reporter_;
  std::set<std::string> findings_;
  std::set<std::string> notes_;
  Stopwatch since_first_finding_;
};

}  // namespace lockstep::checker
