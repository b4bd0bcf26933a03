#pragma once

#include "core/finding.hpp"
#include "support/json_view.hpp"

namespace lockstep {

/// As docs/report.schema.json describes it.
nlohmann::ordered_json finding_json(const Finding& finding);
/// The same, on one line.
std::string encode_finding(const Finding& finding);
Finding parse_finding(const JsonView& json);

}  // namespace lockstep
