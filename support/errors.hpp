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

}  // namespace lockstep
