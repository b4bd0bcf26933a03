#pragma once

#include <set>

#include "backends/checker/run/work_group.hpp"

namespace lockstep::checker {

/// Writes findings and notes as a compiler would, with their source lines.
class Reporter {
 public:
  struct Quote {
    u32 site;
    std::string caption;
  };

  void begin_launch(const Job& job) { job_ = &job; }

  /// "file:line", in the user's own code.
  [[nodiscard]] std::string line_of(u32 site) const;
  /// Such as "work-item 3 of group 1", with coordinates if the launch has several dimensions.
  [[nodiscard]] std::string who(u64 group, u64 item) const;
  [[nodiscard]] std::string who(const WorkItem& item) const {
    return who(item.group->number, item.index);
  }
  [[nodiscard]] std::string kernel() const { return job_->module.text(job_->kernel.name); }

  /// Throws a Finding. The headline is one line, and names the source lines that identify it.
  [[noreturn]] void report(const std::string& detector, const std::string& headline,
                           const std::vector<Quote>& quotes, const std::string& remedy) const;
  void note(std::string text) { notes_.insert(std::move(text)); }
  std::vector<std::string> take_notes();

 private:
  [[nodiscard]] const Frame& users_frame(u32 site) const;
  [[nodiscard]] std::string quoted(const Quote& quote) const;

  const Job* job_ = nullptr;
  std::set<std::string> notes_;
};

}  // namespace lockstep::checker
