#pragma once

#include "support/files.hpp"

namespace lockstep {

/// The folder that `run` or `check` writes to, locked against other runs while this object lives.
class OutputFolder {
 public:
  /// Creates it. Throws a UsageError if another run is using it, or if a file that a run would
  /// replace is not Lockstep's.
  explicit OutputFolder(fs::path path);

  [[nodiscard]] const fs::path& path() const { return path_; }
  /// The open journal file, which is also the lock.
  [[nodiscard]] const Descriptor& journal() const { return journal_; }

  /// Before new reports are written: the last ones become report.previous.json and .csv.
  void keep_previous_reports() const;
  /// For a run that may write none: moves the reports away, so that nothing takes them for that
  /// run's. No report is lost.
  void set_reports_aside() const;

 private:
  fs::path path_;
  Descriptor journal_;
};

/// Sets the reports aside after a command was refused, unless the folder is absent or not ours to
/// use.
void set_reports_aside(const fs::path& folder);

}  // namespace lockstep
