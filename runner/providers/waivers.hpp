#pragma once

#include <set>
#include <vector>

#include "core/checking_device.hpp"
#include "support/json_view.hpp"

namespace lockstep {

/// The list under "allow" in a description or an expect file, if there is one.
std::vector<Waiver> read_waivers(const JsonView& document);

/// Ties each waiver to one file. A name that exists under one of `folders` means that file. Any
/// other may be the end of the path of one of `files`, and it is a UsageError if it is that of
/// several.
std::vector<Waiver> resolve_waivers(std::vector<Waiver> waivers,
                                    const std::vector<fs::path>& folders,
                                    const std::set<fs::path>& files);

}  // namespace lockstep
