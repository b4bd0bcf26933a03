// c++ scan.cpp $(pkg-config --cflags --libs lockstep OpenCL)
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdio>
#include <lockstep.hpp>

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr) != CL_SUCCESS) return 1;
  cl_context context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, id, 0, nullptr);
  cl_uint items[] = {1, 2, 3, 4};
  cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof items, items, nullptr);

  const auto device = lockstep::wrap_opencl(queue);
  const auto buffer = lockstep::native_buffer(memory, lockstep::ElementType::u32, 4);
  lockstep::Scan scan(*device, {.in_place = true});
  const auto scratch = device->allocate(scan.scratch_bytes(buffer.count));
  scan.enqueue(buffer, buffer, scratch.buffer(), {});

  clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof items, items, 0, nullptr, nullptr);
  std::printf("%u %u %u %u\n", items[0], items[1], items[2], items[3]);
}
