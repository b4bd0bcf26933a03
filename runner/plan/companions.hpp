// What `apply` takes beside `--input`: values, offsets and primary indices.
#pragma once

#include "formats/array_file.hpp"
#include "runner/workers/protocol.hpp"

namespace lockstep {

/// As DataSource has them, for this input. Values keep their file's type. Warnings
/// are added to `warnings`.
HostArrays load_companions(const Companions& given, const LoadedArray& input,
                           std::vector<std::string>& warnings);

}  // namespace lockstep
