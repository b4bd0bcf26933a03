#include "checker/compile/overlay.hpp"

#include <fmt/format.h>

#include "support/hash.hpp"
#include "support/text.hpp"

namespace lockstep::checker {
namespace {

constexpr std::array own_files = {
    "checked_hip.cuh",        "checked_opencl.cl",   "more_atomics.cuh", "bfloat16.cuh",
    "cooperative_groups.cuh", "wave_operations.cuh", "cuda_names.cuh",   "cuda_runtime.cuh",
    "plain_vectors.cuh",      "cuda_arithmetic.cuh"};

struct Forwarder {
  std::vector<const char*> names;
  const char* text;
};

const std::vector<Forwarder>& forwarders() {
  static const std::vector<Forwarder> all = {
      {{"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "cuda_profiler_api.h", "builtin_types.h",
        "device_launch_parameters.h", "device_functions.h", "driver_types.h", "vector_types.h",
        "vector_functions.h", "math_constants.h", "math_functions.h", "device_atomic_functions.h",
        "nvToolsExt.h", "nvtx3/nvToolsExt.h", "nvtx3/nvToolsExtCudaRt.h"},
       "#include <lockstep-overlay/cuda_names.cuh>\n"},
      {{"cooperative_groups.h", "cooperative_groups/reduce.h", "cooperative_groups/scan.h",
        "hip/hip_cooperative_groups.h"},
       "#include <lockstep-overlay/cooperative_groups.cuh>\n"},
      {{"cuda_fp16.h", "hip/hip_fp16.h"}, "using half = __half;\nusing half2 = __half2;\n"},
      {{"cuda_bf16.h"},
       "#include <lockstep-overlay/bfloat16.cuh>\n"
       "using __nv_bfloat16 = LockstepBfloat16;\nusing nv_bfloat16 = LockstepBfloat16;\n"
       "using __nv_bfloat162 = LockstepBfloat162;\nusing nv_bfloat162 = LockstepBfloat162;\n"},
      {{"hip/hip_bf16.h"},
       "#include <lockstep-overlay/bfloat16.cuh>\n"
       "using __hip_bfloat16 = LockstepBfloat16;\nusing __hip_bfloat162 = LockstepBfloat162;\n"}};
  return all;
}

/// `#define cudaMalloc hipMalloc`, and so on for each name in the header.
std::string cuda_twins(std::string_view hip_api) {
  constexpr std::string_view attribute = "DeviceAttribute";
  std::string text;
  for (const std::string& name : names_after(hip_api, "hip")) {
    text += fmt::format("#define cuda{0} hip{0}\n", name);
    if (name.starts_with(attribute))
      text += fmt::format("#define cudaDevAttr{} hip{}\n", name.substr(attribute.size()), name);
  }
  return text;
}

}  // namespace

void write_overlay(const fs::path& folder, std::string_view hip_api) {
  const auto write = [&](const fs::path& name, std::string_view text) {
    make_directories((folder / name).parent_path());
    write_disposable_file(folder / name, text);
  };
  const fs::path own = "lockstep-overlay";
  for (const char* name : own_files) write(own / name, overlay_file(name).value());
  write(own / "same_but_for_prefix.h", cuda_twins(hip_api));
  for (const Forwarder& forwarder : forwarders()) {
    for (const char* name : forwarder.names) write(name, forwarder.text);
  }
}

const std::string& overlay_digest() {
  static const std::string digest = [] {
    std::string text = cuda_twins("hipDeviceAttributeSample");
    for (const char* name : own_files) text += overlay_file(name).value();
    for (const Forwarder& forwarder : forwarders()) {
      for (const char* name : forwarder.names) text.append(name).append(forwarder.text);
    }
    return hash_text(text);
  }();
  return digest;
}

}  // namespace lockstep::checker
