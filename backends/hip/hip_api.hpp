// HIP's host API: the real one on AMD, and the same names over CUDA's on NVIDIA.
// Use only calls that every ROCm from 5.2 to 7 documents.
#pragma once

#ifdef LOCKSTEP_NVIDIA
#include "backends/hip/nvidia_names.hpp"
#else
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#endif

#include <string>

#include "core/errors.hpp"

namespace lockstep::hip {

inline std::string describe_failure(const char* call, hipError_t status) {
  return std::string(call) + " failed with " + hipGetErrorName(status);
}

inline void check(const char* call, hipError_t status) {
  if (status != hipSuccess) throw DeviceError(describe_failure(call, status));
}

}  // namespace lockstep::hip

#define LOCKSTEP_HIP(call, ...) ::lockstep::hip::check(#call, call(__VA_ARGS__))
