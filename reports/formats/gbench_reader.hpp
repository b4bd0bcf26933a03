#pragma once

#include "reports/report.hpp"
#include "support/json_view.hpp"

namespace lockstep {

/// Google Benchmark's JSON, of any version. Each name is a case on the device "host", and its
/// repetitions' real times are the samples. Aggregates are used only where there are no others.
Report parse_gbench(const JsonView& document);

}  // namespace lockstep
