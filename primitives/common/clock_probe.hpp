#pragma once

#include "core/device.hpp"

namespace lockstep {

/// Times a fixed chain of dependent multiplications in one work-item. That depends on the device's
/// clock alone, so it shows throttling without any vendor's tools.
class ClockProbe {
 public:
  explicit ClockProbe(Device& device);

  /// The least of a few runs, since an interruption can only add time.
  double nanoseconds();

 private:
  Device& device_;
  Allocation sink_;
  std::unique_ptr<Kernel> kernel_;  ///< null on a device without kernels
};

}  // namespace lockstep
