#include "tests/checker/snippet.hpp"

#include "core/backend.hpp"
#include "core/checking_device.hpp"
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

namespace {

fs::path write_snippet(const fs::path& folder, const Device& device, const std::string& text) {
  const bool is_hip = device.info().language == Language::hip;
  const std::string head = is_hip ? "__global__ void k(int* a, int* b, int FAULT) { const int t = "
                                    "threadIdx.x, g = blockIdx.x;"
                                  : "kernel void k(global int* a, global int* b, int FAULT) { "
                                    "const int t = get_local_id(0), g = "
                                    "get_group_id(0);";
  const size_t rule = text.find("---");
  fs::path file = folder / (is_hip ? "snippet.hip" : "snippet.cl");
  write_file(file,
             (rule == std::string::npos ? head + text
                                        : text.substr(0, rule) + head + text.substr(rule + 3)) +
                 "\n}\n");
  return file;
}

}  // namespace

Snippet::Snippet(Device& device, const std::string& text)
    : CheckedSource(device, write_snippet(path(), device, text)) {}

std::string Snippet::run(const Launch& shape, u32 fault, u64 seed) {
  const auto found = CheckedSource::run("k", shape, {fault}, seed);
  return found ? found->text() : "";
}

std::optional<Finding> CheckedSource::run(const std::string& kernel, const Launch& shape,
                                          const std::vector<KernelArg>& more, u64 seed) {
  a.assign(256, 0);
  b.assign(256, 0);
  const Allocation first = device_.allocate(1024);
  const Allocation second = device_.allocate(1024);
  device_.fill(first.buffer(), 0);
  device_.fill(second.buffer(), 0);
  CheckingDevice::of(device_)->reseed(seed);
  std::vector arguments = {KernelArg::start_of(first.buffer()),
                           KernelArg::start_of(second.buffer())};
  arguments.insert(arguments.end(), more.begin(), more.end());
  std::optional<Finding> finding;
  try {
    device_.launch(*program_->kernel(kernel), shape, arguments);
  } catch (const Error& error) {
    finding = finding_of(error);
  }
  device_.read(first.buffer(), std::as_writable_bytes(std::span(a)));
  device_.read(second.buffer(), std::as_writable_bytes(std::span(b)));
  notes = join(CheckingDevice::of(device_)->take_notes(), "\n");
  return finding;
}

}  // namespace lockstep
