#include "tests/checker/snippet.hpp"

#include "core/backend.hpp"
#include "support/text.hpp"

namespace lockstep {

Device& checker_named(const std::string& id) {
  constexpr std::array<std::string_view, 4> ids = {"hip:sim32", "hip:sim64", "opencl:sim32",
                                                   "opencl:sim64"};
  static std::array<std::unique_ptr<Device>, ids.size()> devices;
  const size_t index = index_of_name("checker", id, ids);
  if (!devices.at(index)) devices.at(index) = load_backend("sim").open(index, {});
  return *devices.at(index);
}

Snippet::Snippet(Device& device, const std::string& text) : device_(device) {
  const bool is_hip = device.info().language == Language::hip;
  const std::string head = is_hip ? "__global__ void k(int* a, int* b, int FAULT) { const int t = "
                                    "threadIdx.x, g = blockIdx.x;"
                                  : "kernel void k(global int* a, global int* b, int FAULT) { "
                                    "const int t = get_local_id(0), g = "
                                    "get_group_id(0);";
  const size_t rule = text.find("---");
  const fs::path file = folder_.path() / (is_hip ? "snippet.hip" : "snippet.cl");
  write_file(file,
             (rule == std::string::npos ? head + text
                                        : text.substr(0, rule) + head + text.substr(rule + 3)) +
                 "\n}\n");
  kernel_ = device.build({"", {file}})->kernel("k");
}

std::string Snippet::run(const Launch& shape, u32 fault, u64 seed) {
  a.assign(256, 0);
  b.assign(256, 0);
  const Allocation first = device_.allocate(1024);
  const Allocation second = device_.allocate(1024);
  device_.fill(first.buffer(), 0);
  device_.fill(second.buffer(), 0);
  device_.reseed(seed);
  std::string finding;
  try {
    device_.launch(
        *kernel_, shape,
        {KernelArg::start_of(first.buffer()), KernelArg::start_of(second.buffer()), fault});
  } catch (const Finding& found) {
    finding = found.what();
  }
  device_.read(first.buffer(), std::as_writable_bytes(std::span(a)));
  device_.read(second.buffer(), std::as_writable_bytes(std::span(b)));
  notes = join(device_.take_notes(), "\n");
  return finding;
}

}  // namespace lockstep
