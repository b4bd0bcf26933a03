#pragma once

#include <memory>
#include <optional>

#include "backends/hip/hip_api.hpp"
#include "core/device.hpp"

namespace lockstep::hip {

/// A Device on GPU number `ordinal`, on `stream` if given and otherwise on a new one.
std::unique_ptr<Device> make_gpu_device(int ordinal, const DeviceInfo& info,
                                        const DeviceOptions& options,
                                        std::optional<hipStream_t> stream);

}  // namespace lockstep::hip
