// Tries what a driver claims, by running the kernels of probes.cl.
#pragma once

#include "core/device.hpp"

namespace lockstep::opencl {

/// How a feature that the device claims goes wrong, or an empty string if it works.
std::string fault_in_feature(Device& device, const std::string& feature_name);
/// The same for a word that is read before a barrier, overwritten, and used after it.
std::string fault_across_barriers(Device& device);

}  // namespace lockstep::opencl
