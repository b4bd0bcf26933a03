// Known failures, which do not fail a run. One that passes does.
#pragma once

#include "core/checking_device.hpp"
#include "reports/report.hpp"
#include "support/files.hpp"

namespace lockstep {

class Expectations {
 public:
  Expectations() = default;
  explicit Expectations(const fs::path& file);

  /// Sets `result.expectation` from the first entry that matches.
  void apply(CaseResult& result, const DeviceRecord& device) const;

  /// Whether any entry allows this outcome: a status, "slower" or "missing".
  [[nodiscard]] bool lists(const CaseResult& result, const DeviceRecord& device,
                           const std::string& outcome) const;

  /// For `lockstep check`.
  [[nodiscard]] const std::vector<Waiver>& waivers() const { return waivers_; }
  /// The detectors whose findings some entry would excuse in this case.
  [[nodiscard]] std::vector<std::string> expected_detectors(const CaseResult& result,
                                                            const DeviceRecord& device) const;

 private:
  struct Entry {
    std::string id;      ///< a pattern, with * and ?
    std::string device;  ///< a pattern for the device's id, name or architecture
    std::string status;
    std::string reason;
    std::string detector;  ///< empty for any but `build`

    [[nodiscard]] bool is_about_a_failure() const;
    [[nodiscard]] bool covers(std::string_view found_by) const;
  };
  using Entries = std::vector<const Entry*>;

  [[nodiscard]] Entries matching(const CaseResult& result, const DeviceRecord& device) const;
  /// The entries that have the status of `first` together excuse a case with several findings.
  static bool excuse(const Entry& first, const Entries& all, const CaseResult& result);

  std::vector<Entry> entries_;
  /// Entries without wildcards, by id: a drafted file has one for every failing case.
  std::multimap<std::string, size_t> exact_;
  std::vector<size_t> patterns_;
  std::vector<Waiver> waivers_;
};

}  // namespace lockstep
