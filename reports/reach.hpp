// How far a run's checks went, and what they left out. Every summary says both.
#pragma once

#include <array>

#include "reports/report.hpp"

namespace lockstep {

class Reach {
 public:
  void add(const CaseResult& result);

  /// The largest `n` that ran, or an empty string. Without `impl`, of any.
  [[nodiscard]] std::string largest_size(const std::string& suite, const std::string& device,
                                         const std::string& impl = "") const;
  /// Two sentences, or an empty string for a report with no sizes.
  [[nodiscard]] std::string text(const ReportHead& head) const;

 private:
  std::map<std::array<std::string, 3>, std::uint64_t> sizes_;  ///< by suite, device and impl
  std::uint64_t largest_group_ = 0;
  std::map<std::string, std::uint64_t> skips_;  ///< by limit
};

}  // namespace lockstep
