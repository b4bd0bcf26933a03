// The HIP calls that Lockstep uses, over the CUDA driver API and NVRTC. HIP's own NVIDIA headers do
// not compile with CUDA 13.
#pragma once

#include <cuda.h>
#include <nvrtc.h>

#include <map>
#include <mutex>

// NOLINTBEGIN(readability-identifier-naming,performance-no-int-to-ptr): these are HIP's names.
using hipError_t = CUresult;
using hipDeviceAttribute_t = CUdevice_attribute;
using hipStream_t = CUstream;
using hipEvent_t = CUevent;
using hipModule_t = CUmodule;
using hipFunction_t = CUfunction;
using hiprtcResult = nvrtcResult;
using hiprtcProgram = nvrtcProgram;

constexpr auto hipSuccess = CUDA_SUCCESS;
constexpr auto hipErrorNoDevice = CUDA_ERROR_NO_DEVICE;
constexpr auto hipErrorNotFound = CUDA_ERROR_NOT_FOUND;
constexpr auto hipErrorLaunchOutOfResources = CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
constexpr auto hipStreamNonBlocking = CU_STREAM_NON_BLOCKING;
constexpr auto hipHostMallocMapped = CU_MEMHOSTALLOC_DEVICEMAP;
constexpr auto hipDeviceAttributeWarpSize = CU_DEVICE_ATTRIBUTE_WARP_SIZE;
constexpr auto hipDeviceAttributeMultiprocessorCount = CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
constexpr auto hipDeviceAttributeMaxThreadsPerBlock = CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
constexpr auto hipDeviceAttributeMaxBlockDimX = CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X;
constexpr auto hipDeviceAttributeMaxBlockDimY = CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y;
constexpr auto hipDeviceAttributeMaxBlockDimZ = CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z;
constexpr auto hipDeviceAttributeMaxSharedMemoryPerBlock =
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK;
constexpr auto HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
constexpr auto HIPRTC_SUCCESS = NVRTC_SUCCESS;

// Calls that differ in name alone.
#define hipInit cuInit
#define hipGetDeviceCount cuDeviceGetCount
#define hipGetDevice cuCtxGetDevice
#define hipDriverGetVersion cuDriverGetVersion
#define hipDeviceGetName cuDeviceGetName
#define hipDeviceGetPCIBusId cuDeviceGetPCIBusId
#define hipDeviceGetAttribute cuDeviceGetAttribute
#define hipDeviceTotalMem cuDeviceTotalMem
#define hipDeviceSynchronize cuCtxSynchronize
#define hipHostMalloc cuMemHostAlloc
#define hipHostFree cuMemFreeHost
#define hipStreamCreateWithFlags cuStreamCreate
#define hipStreamDestroy cuStreamDestroy
#define hipStreamSynchronize cuStreamSynchronize
#define hipStreamAddCallback cuStreamAddCallback
#define hipEventCreateWithFlags cuEventCreate
#define hipEventDestroy cuEventDestroy
#define hipEventRecord cuEventRecord
#define hipEventElapsedTime cuEventElapsedTime
#define hipModuleLoadData cuModuleLoadData
#define hipModuleUnload cuModuleUnload
#define hipModuleGetFunction cuModuleGetFunction
#define hipModuleLaunchKernel cuLaunchKernel
#define hipFuncGetAttribute cuFuncGetAttribute
#define hiprtcGetErrorString nvrtcGetErrorString
#define hiprtcCreateProgram nvrtcCreateProgram
#define hiprtcDestroyProgram nvrtcDestroyProgram
#define hiprtcCompileProgram nvrtcCompileProgram
#define hiprtcGetProgramLogSize nvrtcGetProgramLogSize
#define hiprtcGetProgramLog nvrtcGetProgramLog

// Machine code, or else the PTX that is all there is for a virtual architecture.

inline nvrtcResult hiprtcGetCodeSize(nvrtcProgram program, size_t* size) {
  const nvrtcResult status = nvrtcGetCUBINSize(program, size);
  return status != NVRTC_SUCCESS || *size > 0 ? status : nvrtcGetPTXSize(program, size);
}

inline nvrtcResult hiprtcGetCode(nvrtcProgram program, char* code) {
  size_t size = 0;
  const nvrtcResult status = nvrtcGetCUBINSize(program, &size);
  if (status != NVRTC_SUCCESS) return status;
  return size > 0 ? nvrtcGetCUBIN(program, code) : nvrtcGetPTX(program, code);
}

inline const char* hipGetErrorName(CUresult status) {
  const char* name = nullptr;
  return cuGetErrorName(status, &name) == CUDA_SUCCESS ? name : "an unknown CUDA error";
}

/// Uses the primary context, which the CUDA runtime, and so callers and plug-ins, use too. Like the
/// runtime, it keeps that context until the process ends.
inline CUresult hipSetDevice(int device) {
  static std::mutex mutex;
  static std::map<int, CUcontext> contexts;
  const std::lock_guard lock(mutex);
  CUcontext& context = contexts[device];
  const CUresult status =
      context == nullptr ? cuDevicePrimaryCtxRetain(&context, device) : CUDA_SUCCESS;
  return status != CUDA_SUCCESS ? status : cuCtxSetCurrent(context);
}

inline CUresult hipMalloc(void** memory, size_t bytes) {
  CUdeviceptr address = 0;
  const CUresult status = cuMemAlloc(&address, bytes);
  *memory = reinterpret_cast<void*>(address);
  return status;
}

inline CUresult hipFree(void* memory) { return cuMemFree(reinterpret_cast<CUdeviceptr>(memory)); }

inline CUresult hipMemcpyHtoDAsync(void* to, void* from, size_t bytes, CUstream stream) {
  return cuMemcpyHtoDAsync(reinterpret_cast<CUdeviceptr>(to), from, bytes, stream);
}

inline CUresult hipMemcpyDtoHAsync(void* to, void* from, size_t bytes, CUstream stream) {
  return cuMemcpyDtoHAsync(to, reinterpret_cast<CUdeviceptr>(from), bytes, stream);
}

inline CUresult hipMemsetD8Async(void* to, unsigned char byte, size_t bytes, CUstream stream) {
  return cuMemsetD8Async(reinterpret_cast<CUdeviceptr>(to), byte, bytes, stream);
}
// NOLINTEND(readability-identifier-naming,performance-no-int-to-ptr)
