#pragma once

#include "reports/report.hpp"

namespace lockstep {

/// A report with no `findings` has them only as prose. This recovers the findings, the limit, the
/// user's file and a program's arguments from a case's reason and replay command.
void upgrade_released_case(CaseResult& result);

}  // namespace lockstep
