#pragma once

#include "reports/report.hpp"

namespace lockstep {

struct NamedReport {
  std::string name;
  Report report;
};

struct Merged {
  Report report;
  /// The missing shards, in words. They are in the report's notes too, and leave it partial.
  std::vector<std::string> gaps;
};

/// Joins the shards of a sweep, and the runs of several devices. Devices of one backend and name
/// become one, and others are renumbered if their ids clash. Throws a UsageError that names a shard
/// or a case which comes twice.
Merged merge_reports(std::vector<NamedReport> parts);

}  // namespace lockstep
