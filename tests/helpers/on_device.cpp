#include "tests/helpers/on_device.hpp"

#include "runner/execution/guarded_buffers.hpp"
#include "runner/providers/provider.hpp"
#include "support/text.hpp"

namespace lockstep {

std::vector<std::string> present_devices(bool with_cpu) {
  std::vector<std::string> names;
  for (const std::string backend : {"cpu", "opencl", "sim", "amd", "nvidia"}) {
    if (backend == "cpu" && !with_cpu) continue;
    try {
      const size_t count = load_backend(backend).list().size();
      for (size_t index = 0; index < count; ++index) {
        // The checker in each language and at each width, once: hip:sim32 and opencl:sim64.
        if (backend == "sim" && (index == 1 || index == 2)) continue;
        names.push_back(backend + "_" + std::to_string(index));
      }
    } catch (const MissingDevice&) {
      // The others are required, and the tests of the command line fail without them.
      continue;
    }
  }
  return names;
}

Backend& OnDevice::backend() { return load_backend(split(GetParam(), '_')[0]); }

std::unique_ptr<Device> OnDevice::open(const DeviceOptions& options) {
  return backend().open(std::stoul(split(GetParam(), '_')[1]), options);
}

HostArrays OnDevice::run_all(Device& device, const std::string& id, const HostArrays& inputs,
                             const Values& values) {
  Case partial = Case::parse(id);
  if (!partial.has("n")) partial.set("n", std::to_string(inputs.at("in").size()));
  const Suite& suite = find_suite(partial.suite);
  const Case subject = suite.complete(partial);
  const Implementation implementation = own_provider()->prepare(device, subject);
  auto specs = suite.buffers(subject);
  specs.insert(specs.end(), implementation.scratch.begin(), implementation.scratch.end());

  GuardedBuffers buffers(device, specs);
  Bindings bindings{{}, values};
  buffers.bind(bindings);
  buffers.poison_bands(poisons[0]);
  buffers.poison_contents(poisons[0], inputs);
  buffers.write_inputs(inputs);
  implementation.enqueue(bindings);
  device.finish();
  buffers.check_untouched(inputs);
  return buffers.read_outputs();
}

}  // namespace lockstep
