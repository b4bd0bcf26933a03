#pragma once

#include <vector>

#include "core/waiver.hpp"
#include "support/json_view.hpp"

namespace lockstep {

/// The list under "allow" in a description or an expect file, if there is one.
std::vector<Waiver> read_waivers(const JsonView& document);

}  // namespace lockstep
