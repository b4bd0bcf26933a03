#pragma once

#include "reports/compare/regression.hpp"
#include "support/files.hpp"

namespace lockstep {

/// On one line. Bytes that are not UTF-8 are replaced, so the result is always valid.
std::string to_json(const CaseResult& result);

void write_json(const Comparison& comparison, const fs::path& path);

/// Writes a report case by case. The file appears whole on `commit`, or not at all.
class JsonReportWriter {
 public:
  JsonReportWriter(const fs::path& path, const ReportHead& head);
  void add(const CaseResult& result);
  void commit();

 private:
  AtomicFile file_;
  bool has_cases_ = false;
};

}  // namespace lockstep
