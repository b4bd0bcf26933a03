// Reports made in memory.
#pragma once

#include "reports/report.hpp"
#include "reports/statistics.hpp"

namespace lockstep {

inline Report report_on_gpu(const std::string& id = "hip:0", const std::string& name = "card") {
  Report report;
  report.head.run.is_complete = true;
  report.head.devices = {{id, name, "", "", "1.0", 1e9, "gpu"}};
  return report;
}

/// Timed if there are samples.
inline CaseResult& add_case(Report& report, const std::string& id, Status status = Status::pass,
                            const std::vector<double>& samples = {}) {
  CaseResult& result = report.cases.emplace_back();
  result.id = id;
  result.suite = id.substr(0, id.find('/'));
  result.device = report.head.devices.back().id;
  result.status = status;
  if (!samples.empty()) result.time = Timing{median(samples), samples, 0, 1, 1e9};
  return result;
}

}  // namespace lockstep
