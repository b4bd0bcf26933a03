// OpenCL's C API, with checked statuses and owned handles.
#pragma once

// Newer queries are made only of devices that claim them; every call is in OpenCL 1.2.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "backends/common/release.hpp"
#include "core/errors.hpp"

namespace lockstep::opencl {

std::string describe_failure(const char* call, cl_int status);

inline void check(const char* call, cl_int status) {
  if (status != CL_SUCCESS) throw DeviceError(describe_failure(call, status));
}

#define LOCKSTEP_CL(call, ...) ::lockstep::opencl::check(#call, call(__VA_ARGS__))

struct Release {
  void operator()(cl_context handle) { note_release("clReleaseContext", clReleaseContext(handle)); }
  void operator()(cl_command_queue handle) {
    note_release("clReleaseCommandQueue", clReleaseCommandQueue(handle));
  }
  void operator()(cl_mem handle) { note_release("clReleaseMemObject", clReleaseMemObject(handle)); }
  void operator()(cl_program handle) { note_release("clReleaseProgram", clReleaseProgram(handle)); }
  void operator()(cl_kernel handle) { note_release("clReleaseKernel", clReleaseKernel(handle)); }
  void operator()(cl_event handle) { note_release("clReleaseEvent", clReleaseEvent(handle)); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Makes a call whose last parameter receives the status, and owns the result.
template <class Call, class... Arguments>
auto create(const char* name, Call call, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  const auto handle = call(arguments..., &status);
  check(name, status);
  return Owned<decltype(+handle)>(handle);
}

#define LOCKSTEP_CL_CREATE(call, ...) ::lockstep::opencl::create(#call, call, __VA_ARGS__)

/// Makes a clGet...Info call. `subject` is its arguments up to the name of the property.
template <class Item, class Call, class... Subject>
std::vector<Item> query_list(Call call, Subject... subject) {
  size_t bytes = 0;
  check("an OpenCL query", call(subject..., 0, nullptr, &bytes));
  std::vector<Item> items(bytes / sizeof(Item[1]));
  if (bytes > 0) check("an OpenCL query", call(subject..., bytes, items.data(), nullptr));
  return items;
}

template <class Value, class Call, class... Subject>
Value query(Call call, Subject... subject) {
  std::array<Value, 1> value{};
  check("an OpenCL query", call(subject..., sizeof value, value.data(), nullptr));
  return value[0];
}

template <class Call, class... Subject>
std::string query_text(Call call, Subject... subject) {
  auto letters = query_list<char>(call, subject...);
  letters.push_back('\0');
  return letters.data();
}

}  // namespace lockstep::opencl
