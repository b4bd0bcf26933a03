#pragma once

#include <new>

#include "backends/common/release.hpp"
#include "backends/hip/hip_api.hpp"

namespace lockstep::hip {

/// Makes a GPU the thread's current one, and gives the caller's own back at the end of its scope.
class CurrentGpu {
 public:
  explicit CurrentGpu(int ordinal) { check("hipSetDevice", enter(ordinal)); }
  /// For destructors.
  CurrentGpu(int ordinal, std::nothrow_t /*tag*/) { note_release("hipSetDevice", enter(ordinal)); }
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;
  ~CurrentGpu() {
    if (has_entered_) note_release("hipSetDevice", restore(before_));
  }

 private:
#ifdef LOCKSTEP_NVIDIA
  // The caller may have had no context, or one that is not a GPU's primary one.
  using Choice = CUcontext;
  static hipError_t save(Choice* choice) { return cuCtxGetCurrent(choice); }
  static hipError_t restore(Choice choice) { return cuCtxSetCurrent(choice); }
#else
  using Choice = int;
  static hipError_t save(Choice* choice) { return hipGetDevice(choice); }
  static hipError_t restore(Choice choice) { return hipSetDevice(choice); }
#endif

  hipError_t enter(int ordinal) {
    const hipError_t status = save(&before_);
    has_entered_ = status == hipSuccess;
    return has_entered_ ? hipSetDevice(ordinal) : status;
  }

  Choice before_{};
  bool has_entered_ = false;
};

}  // namespace lockstep::hip
