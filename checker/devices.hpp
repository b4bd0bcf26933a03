#pragma once

#include "core/device_info.hpp"

namespace lockstep::checker {

/// Throws MissingDevice if a piece of its toolchain is missing.
DeviceInfo describe_checker(Language language, u64 wave_width);

}  // namespace lockstep::checker
