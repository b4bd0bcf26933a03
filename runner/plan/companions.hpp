// What `apply` takes beside `--input`: values, offsets and primary indices.
#pragma once

#include "runner/workers/protocol.hpp"

namespace lockstep {

/// As DataSource has them, for an input of `file_items`. Values keep their file's type. Warnings
/// are added to `warnings`.
HostArrays load_companions(const Companions& given, u64 file_items,
                           std::vector<std::string>& warnings);

}  // namespace lockstep
