// A contract's trials: noise, then the generator, then the reference.
//
// With no reference, the first outputs that any shape, implementation or device gives for a trial
// become its expected ones, and all the others must agree with them.
#pragma once

#include "contracts/contract_suite.hpp"

namespace lockstep {

std::vector<TrialRecipe> contract_trials(const ContractSuite& suite, const Case& subject,
                                         const Layout& layout, const DataSource& source);

/// For a contract with no reference: whether some run has given outputs to compare this case's
/// with.
bool has_outputs_to_agree_with(const ContractSuite& suite, const Case& subject,
                               const DataSource& source);

}  // namespace lockstep
