// A case's reason, taken apart. A program's may hold several findings, and ends with its output.
#pragma once

#include "reports/report.hpp"

namespace lockstep {

inline constexpr std::string_view between_findings = "\n\nAlso, ";
inline constexpr std::string_view before_output = "\nIt printed:\n";

/// Each starts with its detector and a colon.
std::vector<std::string> findings_in(const CaseResult& result);

/// A compiler's whole log, turned so that it opens with the line that names the cause.
std::string from_first_error(std::string_view log);

}  // namespace lockstep
