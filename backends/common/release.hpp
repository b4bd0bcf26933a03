#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <exception>

namespace lockstep {

/// For the status of a call made in a destructor, which must not throw. While another error is on
/// its way out, a failure here is only its echo.
inline void note_release(const char* call, int status) {
  if (status != 0 && std::uncaught_exceptions() == 0) {
    std::fputs(fmt::format("lockstep: {} failed with status {}\n", call, status).c_str(), stderr);
  }
}

}  // namespace lockstep
