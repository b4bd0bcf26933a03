#pragma once

#include <stdexcept>

namespace lockstep {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The request or its input is wrong, whatever the device.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// The machine let Lockstep down, as with a full disk or a tool that crashed. It says nothing about
/// the code that was being checked.
class SystemError : public Error {
 public:
  using Error::Error;
};

}  // namespace lockstep
