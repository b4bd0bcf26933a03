#pragma once

#include "reports/report.hpp"
#include "support/files.hpp"

namespace lockstep {

/// One row for each case and one column for each axis. The file appears whole on `commit`.
class CsvReportWriter {
 public:
  CsvReportWriter(const fs::path& path, std::vector<std::string> axes, bool is_complete,
                  std::vector<std::string> counters = {});
  void add(const CaseResult& result);
  void commit() { file_.commit(); }

 private:
  void write_row(const std::vector<std::string>& cells);

  AtomicFile file_;
  std::vector<std::string> axes_;
  std::vector<std::string> counters_;  ///< metrics that get a column
  bool is_complete_;
};

}  // namespace lockstep
