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

/// The device cannot do this. It becomes a skip, so it names the limit or the missing feature.
class Unsupported : public Error {
 public:
  Unsupported(std::string limit, const std::string& detail)
      : Error(limit + ": " + detail), limit_(std::move(limit)), detail_(detail) {}
  [[nodiscard]] const std::string& limit() const { return limit_; }
  [[nodiscard]] const std::string& detail() const { return detail_; }

 private:
  std::string limit_;
  std::string detail_;
};

/// A kernel did not compile. The message holds the build log.
class BuildError : public Error {
 public:
  using Error::Error;
};

/// The program compiled, and has no kernel of the name that was asked for.
class MissingKernel : public BuildError {
 public:
  using BuildError::BuildError;
};

/// The source may be right, but it holds something that the checker cannot run.
class NotModelled : public BuildError {
 public:
  using BuildError::BuildError;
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

}  // namespace lockstep
