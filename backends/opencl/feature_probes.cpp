#include "backends/opencl/feature_probes.hpp"

#include <fmt/format.h>

#include <numeric>

namespace lockstep::opencl {
namespace {

struct Probe {
  const char* macro;
  const char* subject;
  std::function<u32(u32 item)> expected;
};

/// The first wrong answer in one group, in words, or an empty string.
std::string fault_in(Device& device, const Probe& probe, u32 group_size, bool is_native) {
  std::vector<u32> words(group_size);
  std::iota(words.begin(), words.end(), 1U);
  const auto bytes = std::as_writable_bytes(std::span(words));
  const Allocation in = device.allocate(bytes.size());
  const Allocation out = device.allocate(bytes.size());
  device.write(in.buffer(), bytes);
  device.fill(out.buffer(), 0);
  const std::string parameters = fmt::format(
      "#define PROBE_{}\n#define WG {}\n#define NATIVE {:d}\n", probe.macro, group_size, is_native);
  const auto kernel = device.build({parameters, {"probes"}})->kernel("probe");
  device.launch(*kernel, {{1}, {group_size}},
                {KernelArg::start_of(in.buffer()), KernelArg::start_of(out.buffer())});
  device.read(out.buffer(), bytes);
  for (u32 item = 0; item < group_size; ++item) {
    if (words[item] == probe.expected(item)) continue;
    return fmt::format("in a group of {}, work-item {} got {} for {}, expected {}", group_size,
                       item, words[item], probe.subject, probe.expected(item));
  }
  return "";
}

/// In this order, since a shuffle among miscounted lanes may reach outside the driver's memory.
std::vector<Probe> wave_probes(u32 width, u32 group_size) {
  const auto lanes = [=](u32 item) { return std::min(width, group_size - item / width * width); };
  return {{"WAVE_COUNT", "the number of sub-groups",
           [=](u32) { return static_cast<u32>(ceil_div(group_size, width)); }},
          {"LANES", "1000 * its sub-group's size + its place",
           [=](u32 item) { return 1000 * lanes(item) + item; }},
          {"SHUFFLE", "1000 * the word of the lane above + that of the lane below", [=](u32 item) {
             const u32 lane = item % width;
             return (lane + 1 < lanes(item) ? 1000 * (item + 2) : 0) + (lane > 0 ? item : 0);
           }}};
}

std::vector<Probe> probes_of(const std::string& name, u32 width, u32 group_size) {
  const u32 total = group_size * (group_size + 1) / 2;
  if (name == feature::subgroups) return wave_probes(width, group_size);
  if (name == feature::builtin) {
    return {{"BUILTIN", "the group's sum + 1000 * its maximum",
             [=](u32) { return total + 1000 * group_size; }}};
  }
  if (name == feature::fp16)
    return {{"FP16", "1.5 times its half", [](u32 item) { return 3 * (item + 1) / 2; }}};
  if (name == feature::fp64)
    return {{"FP64", "the low bits of a double", [](u32 item) { return item + 1; }}};
  if (name == feature::atomics64)
    return {{"ATOMICS64", "a 64-bit atomic sum", [=](u32) { return total; }}};
  throw Error("no probe for the feature " + name);
}

}  // namespace

std::string fault_across_barriers(Device& device) {
  const Probe probe{"BARRIER", "a word that it read before a barrier",
                    [](u32 item) { return item + 1; }};
  return fault_in(device, probe, device.info().max_group_size > 1 ? 2 : 1, false);
}

std::string fault_in_feature(Device& device, const std::string& feature_name) {
  const DeviceInfo& info = device.info();
  const auto width = static_cast<u32>(info.wave_width);
  // A whole wave and a partial one.
  const auto group_size = static_cast<u32>(std::min<u64>(width + 3, info.max_group_size));
  for (const Probe& probe : probes_of(feature_name, width, group_size)) {
    std::string fault = fault_in(device, probe, group_size, feature_name == feature::subgroups);
    if (!fault.empty()) return fault;
  }
  return "";
}

}  // namespace lockstep::opencl
