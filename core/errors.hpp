#pragma once

#include <string>
#include <utility>

#include "support/errors.hpp"

namespace lockstep {

/// A device that was asked for does not exist.
class MissingDevice : public Error {
 public:
  using Error::Error;
};

/// The only error that may become a skip, so it has to name the limit or missing feature.
class Unsupported : public Error {
 public:
  Unsupported(std::string limit, const std::string& detail)
      : Error(limit + ": " + detail), limit_(std::move(limit)) {}
  [[nodiscard]] const std::string& limit() const { return limit_; }

 private:
  std::string limit_;
};

/// A kernel did not compile. The message holds the build log.
class BuildError : public Error {
 public:
  using Error::Error;
};

/// A runtime call failed. The device must not be trusted afterwards.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// Queued work faulted the device.
class DeviceLost : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// A checker caught a kernel breaking a rule. `detector` names the checker, such as "race".
class Finding : public Error {
 public:
  Finding(const std::string& detector, const std::string& detail)
      : Error(detector + ": " + detail) {}
};

}  // namespace lockstep
