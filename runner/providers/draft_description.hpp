#pragma once

#include <string>

#include "support/files.hpp"

namespace lockstep {

struct DraftRequest {
  std::string source;
  std::string kernel;  ///< by default the first for a contract, and all for a suite
  std::string suite;   ///< a built-in one, or empty for a contract
};

struct DraftedDescription {
  std::string json;
  std::string advice;
};

/// A description with what the kernels' signatures suggest. Its paths are for a file beside the
/// source. Throws a UsageError if there is no kernel.
DraftedDescription draft_description(const DraftRequest& request);

}  // namespace lockstep
