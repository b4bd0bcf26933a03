// The in-kernel headers, built by the driver's own compiler without anything that Lockstep
// generates.

#include "backends/opencl/opencl_api.hpp"
#include "core/backend.hpp"
#include "core/native.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

using InKernel = Workspace;

TEST_F(InKernel, HeadersWorkInAProgramOfTheUsersOwn) {
  fs::create_directory_symlink(module_directory() / "packaging/include/lockstep", path("lockstep"));
  const auto device = load_backend("opencl").open(0, {});
  auto* queue = static_cast<cl_command_queue>(device->native_queue());
  std::array<cl_context, 1> context{};
  ASSERT_EQ(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, context.data(), nullptr),
            CL_SUCCESS);
  const std::string source = read_file(source_path("examples/library/in_kernel.cl"));
  const char* text = source.c_str();
  cl_program program = clCreateProgramWithSource(context[0], 1, &text, nullptr, nullptr);
  ASSERT_EQ(
      clBuildProgram(program, 0, nullptr, ("-I " + path("").string()).c_str(), nullptr, nullptr),
      CL_SUCCESS);
  cl_kernel kernel = clCreateKernel(program, "sorted_shares", nullptr);

  std::array<float, 8> items = {8, 1, 4, 0, 16, 2, 32, 1};
  const Allocation memory = device->allocate(sizeof items);
  device->write(memory.buffer(), std::as_bytes(std::span(items)));
  const std::array handle = {memory.handle.get()};
  const size_t group = 4;
  clSetKernelArg(kernel, 0, sizeof handle, handle.data());
  EXPECT_EQ(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &group, &group, 0, nullptr, nullptr),
            CL_SUCCESS);
  wrap_opencl(queue)->read(native_buffer(handle[0], ElementType::f32, items.size()),
                           std::as_writable_bytes(std::span(items)));
  for (float& item : items) item *= 64;
  EXPECT_THAT(items, ElementsAre(0, 1, 1, 2, 4, 8, 16, 32));
  clReleaseKernel(kernel);
  clReleaseProgram(program);
}

}  // namespace
}  // namespace lockstep
