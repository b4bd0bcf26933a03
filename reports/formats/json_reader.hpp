#pragma once

#include "reports/report.hpp"
#include "support/json_view.hpp"

namespace lockstep {

CaseResult parse_case(const JsonView& json);
/// `path`, or the report in it if it is a folder.
fs::path report_file(const fs::path& path);
/// Lockstep's JSON or Google Benchmark's. `trim` may drop what the caller does not need from each
/// case, as it is read. Throws a UsageError that names the file and the key at fault.
Report read_report(const fs::path& path, const std::function<void(CaseResult&)>& trim = {});
/// Likewise, for text that has been read already.
Report parse_report(std::string_view text, const std::string& origin,
                    const std::function<void(CaseResult&)>& trim = {});

}  // namespace lockstep
