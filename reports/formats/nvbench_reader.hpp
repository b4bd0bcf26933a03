#pragma once

#include "reports/report.hpp"
#include "support/json_view.hpp"

namespace lockstep {

/// nvbench's JSON, version 1. Each state is a case, whose time is the mean of its cold runs on the
/// GPU.
Report parse_nvbench(const JsonView& document);

}  // namespace lockstep
