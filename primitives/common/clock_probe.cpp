#include "primitives/common/clock_probe.hpp"

#include <limits>

#include "primitives/common/kernel_parameters.hpp"

namespace lockstep {

ClockProbe::ClockProbe(Device& device) : device_(device), sink_(device.allocate(sizeof(u32))) {
  if (device.info().language == Language::none) return;
  kernel_ =
      device.build({shape_parameters({}) + "#define ROWS 1\n", {"memory"}})->kernel("chain_steps");
}

double ClockProbe::nanoseconds() {
  const u32 steps = kernel_ ? 1 << 16 : 1 << 12;
  const auto run = [&] {
    if (kernel_) return device_.launch(*kernel_, {}, {KernelArg::start_of(sink_.buffer()), steps});
    u32& state = *static_cast<u32*>(sink_.handle.get());
    state = steps;
    for (u32 step = 0; step < steps; ++step) state = state * state + step;
  };
  double least = std::numeric_limits<double>::infinity();
  for (int attempt = 0; attempt < 3; ++attempt)
    least = std::min(least, device_.time(run, {}).device_ns);
  return least;
}

}  // namespace lockstep
