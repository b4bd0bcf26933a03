#pragma once

#include "reports/report.hpp"

namespace lockstep {

/// Finds a simple rule for where an implementation is right, such as "power-of-two wg".
class PassRegion {
 public:
  void add(const CaseResult& result);
  /// A failure that is not counted, and only rules out the rules that it breaks.
  void add_counterexample(const CaseResult& failure);
  /// Every case inside the rule passed, and it is the one that leaves the fewest passes outside. A
  /// rule that could well have fitted by chance is not given.
  [[nodiscard]] std::string describe() const;

 private:
  struct Count {
    std::uint64_t passed = 0;
    std::uint64_t failed = 0;
  };

  void note_in_rules(const CaseResult& result);

  Count total_;
  std::map<std::string, Count> properties_;
  std::map<std::string, std::map<std::uint64_t, Count>> sizes_;
  std::map<std::string, std::map<std::string, Count>> values_;
};

}  // namespace lockstep
