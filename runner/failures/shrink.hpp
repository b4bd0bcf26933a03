#pragma once

#include <functional>
#include <optional>

#include "reports/report.hpp"
#include "suites/case.hpp"

namespace lockstep {

/// Runs a case. Empty if that case cannot run.
using Attempt = std::function<std::optional<CaseResult>(const Case&)>;

/// Moves a failure's axes towards small sizes, small shapes and plain data for as long as it keeps
/// its cause, or until `seconds` have passed. The result is a case like any other, so it replays.
CaseResult shrink(const CaseResult& failure, const Attempt& attempt, double seconds);

}  // namespace lockstep
