// Known failures, which do not fail a run. One that passes does.
#pragma once

#include "core/waiver.hpp"
#include "reports/report.hpp"
#include "support/files.hpp"

namespace lockstep {

class Expectations {
 public:
  Expectations() = default;
  explicit Expectations(const fs::path& file);

  /// Sets `result.expectation` from the first entry that matches, unless the case did not run.
  void apply(CaseResult& result, const std::string& device_name) const;

  /// Whether any entry allows this outcome: a status, "slower" or "missing".
  [[nodiscard]] bool lists(const CaseResult& result, const std::string& device_name,
                           const std::string& outcome) const;

  /// For `lockstep check`.
  [[nodiscard]] const std::vector<Waiver>& waivers() const { return waivers_; }

  /// Adds an entry for exactly this failure, keeping the reason of one that already covered it.
  void add(const CaseResult& failure);
  void write(const fs::path& file) const;

 private:
  struct Entry {
    std::string id;      ///< a pattern, with * and ?
    std::string device;  ///< a pattern for the device's id or name
    std::string status;
    std::string reason;
    std::string detector;  ///< empty for any but `build`

    [[nodiscard]] bool excuses(const CaseResult& result) const;
  };

  [[nodiscard]] std::vector<const Entry*> matching(const CaseResult& result,
                                                   const std::string& device_name) const;

  std::vector<Entry> entries_;
  /// Entries without wildcards, by id: a drafted file has one for every failing case.
  std::multimap<std::string, size_t> exact_;
  std::vector<size_t> patterns_;
  std::vector<Waiver> waivers_;
};

}  // namespace lockstep
