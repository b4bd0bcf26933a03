#pragma once

#include <functional>
#include <optional>

#include "reports/report.hpp"
#include "runner/results/output_folder.hpp"

namespace lockstep {

/// Results on disk, appended as they come, each in a numbered slot. Every line has a checksum, so
/// whatever ends a run, the whole lines stay good and the rest are run again.
class Journal {
 public:
  /// With `resume` it keeps the results there, and throws a
  /// UsageError if they are from a sweep with another `fingerprint`.
  Journal(const OutputFolder& folder, const std::string& fingerprint, size_t slots, bool resume);

  void record(size_t slot, const CaseResult& result);
  void forget(size_t slot) { places_[slot] = {}; }
  [[nodiscard]] bool has(size_t slot) const { return places_[slot].bytes > 0; }
  [[nodiscard]] Status status(size_t slot) const { return places_[slot].status; }
  [[nodiscard]] CaseResult read(size_t slot) const;
  [[nodiscard]] bool has_resumed() const { return has_resumed_; }

 private:
  struct Place {
    std::uint64_t offset = 0;
    std::uint32_t bytes = 0;
    Status status = Status::pass;
  };

  /// False if there is nothing to resume.
  bool load(const std::string& header);

  fs::path path_;
  const Descriptor& file_;
  std::vector<Place> places_;
  std::uint64_t size_ = 0;
  bool has_resumed_ = false;
};

}  // namespace lockstep
