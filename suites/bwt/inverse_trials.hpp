// Transforms to undo, and their check.
#pragma once

#include "suites/bwt/bwt_trials.hpp"

namespace lockstep {

/// Runs the reference on every buffer. Throws a UsageError for the first that is no transform.
void invert_batch(const BwtBatch& batch, const HostArrays& inputs, const HostArray& out);

/// The user's own transforms: the file is cut into pieces of `n + 1`, one for each primary index.
Trial given_transforms(const Case& subject, const DataSource& source);
/// Those, or without primary indices the transforms of the forward direction's trials.
std::vector<TrialRecipe> inverse_trials(const Case& subject, const Layout& layout,
                                        const DataSource& source);

}  // namespace lockstep
