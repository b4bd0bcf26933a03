#pragma once

#include "formats/json_view.hpp"
#include "reports/report.hpp"

namespace lockstep {

CaseResult parse_case(const JsonView& json);
/// Throws a UsageError that names the file and the key at fault.
Report read_report(const fs::path& path);

}  // namespace lockstep
