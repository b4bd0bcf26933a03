#pragma once

#include "support/errors.hpp"

namespace lockstep {

class Interrupted : public Error {
 public:
  explicit Interrupted(int signal) : Error("interrupted"), signal_(signal) {}
  [[nodiscard]] int signal() const { return signal_; }

 private:
  int signal_;
};

/// Makes SIGINT, SIGTERM and SIGHUP wait for `throw_if_interrupted`, so that a run can save what it
/// has. A second one ends the process at once.
void defer_interruptions();
void throw_if_interrupted();

}  // namespace lockstep
