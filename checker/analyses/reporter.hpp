#pragma once

#include <functional>
#include <set>

#include "checker/analyses/source_lines.hpp"
#include "checker/engine/work_group.hpp"
#include "core/checking_device.hpp"

namespace lockstep::checker {

/// Gives findings and notes their source lines, and decides whether a launch goes on after one.
class Reporter {
 public:
  struct Quote {
    u32 site;
    std::string caption;
  };
  /// What `is_new` tells apart, besides the sites.
  enum class Topic : u8 { race, agreement, fence, bounds, unset_value, unset_global, divergence };

  std::vector<Waiver> waivers;
  /// If set, it hears of every finding that is not waived, and the launch goes on where it can.
  std::function<void(const Finding&)> listener;

  void begin_launch(const Job& job);

  /// "file:line", in the user's own code.
  [[nodiscard]] std::string line_of(u32 site) const { return source_of(site).brief(); }
  /// Such as "work-item 3 of group 1", with coordinates if the launch has several dimensions.
  [[nodiscard]] std::string who(u64 group, u64 item) const;
  [[nodiscard]] std::string who(const WorkItem& item) const {
    return who(item.group->number, item.index);
  }
  [[nodiscard]] std::string kernel() const { return job_->module.text(job_->kernel.name); }

  /// True once in a launch, so that a fault in a loop is worded only once.
  bool is_new(Topic topic, u32 site, u32 other = 0) {
    return seen_.emplace(topic, site, other).second;
  }
  /// The headline is one line, and the quotes identify the finding.
  [[nodiscard]] Finding diagnose(Finding::Kind kind, const std::string& headline,
                                 const std::vector<Quote>& quotes, const std::string& remedy) const;
  /// If so, it becomes a note.
  bool waives(const Finding& found);
  /// Returns false if it is waived, and true if the listener took it. Otherwise throws a
  /// FindingError.
  bool raise(const Finding& found);
  /// For what no launch can go on after. Throws a FindingError.
  [[noreturn]] void stop(const Finding& found) const;

  void note(std::string text) { notes_.insert(std::move(text)); }
  std::vector<std::string> take_notes();

 private:
  [[nodiscard]] const Frame& users_frame(u32 site) const;
  [[nodiscard]] Location source_of(u32 site) const;

  const Job* job_ = nullptr;
  std::set<std::string> notes_;
  std::set<std::tuple<Topic, u32, u32>> seen_;
};

}  // namespace lockstep::checker
