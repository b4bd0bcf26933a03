#pragma once

#include <nlohmann/json_fwd.hpp>

#include "runner/providers/kernel_signatures.hpp"

namespace lockstep {

/// Adds a contract and a launch for this kernel to a description. `const` pointers become inputs,
/// the other pointers outputs, and numbers axes. Shapes and groups are guesses, for the user to
/// correct.
void draft_contract(const KernelSignature& kernel, nlohmann::ordered_json& description);

}  // namespace lockstep
