// `--write-expect`: adds a run's failures to an expect file, and keeps what people wrote there.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <set>

#include "reports/report.hpp"
#include "support/files.hpp"

namespace lockstep {

class ExpectationsDraft {
 public:
  /// It starts from the entries and waivers of `file` and of `expect`, where those exist. Throws a
  /// UsageError if writing `file` would lose anything, so make it before the run.
  ExpectationsDraft(fs::path file, const fs::path& expect, const fs::path& output_folder);

  /// Takes each case that ran.
  void add(const CaseResult& result);
  void write() const;

 private:
  void keep_contents_of(const fs::path& file);

  fs::path file_;
  std::shared_ptr<const nlohmann::ordered_json> kept_;
  std::vector<CaseResult> failures_;
  /// The id and device of each case whose drafted entries are out of date.
  std::set<std::pair<std::string, std::string>> renewed_;
};

}  // namespace lockstep
