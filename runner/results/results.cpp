#include "runner/results/results.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>

#include <set>

#include "reports/failure_groups.hpp"
#include "reports/formats/csv_writer.hpp"
#include "reports/formats/json_writer.hpp"
#include "reports/timing_flags.hpp"
#include "runner/version.hpp"
#include "runner/workers/worker_pool.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

fs::path made(const fs::path& folder) {
  make_directories(folder);
  return folder;
}

/// A killed run leaves the files that it was still writing.
void remove_drafts(const fs::path& folder) {
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("report.") && name.ends_with(".draft")) fs::remove(entry.path());
  }
}

/// By a second link, so that the report itself is there until a new one replaces it.
void keep_previous(const fs::path& folder, const std::string& extension) {
  const fs::path report = folder / ("report" + extension);
  const fs::path previous = folder / ("report.previous" + extension);
  if (!fs::is_regular_file(report)) return;
  fs::remove(previous);
  std::error_code cannot_link;
  if (!fs::is_symlink(report)) fs::create_hard_link(report, previous, cannot_link);
  if (!fs::exists(previous)) fs::copy_file(report, previous);
}

/// A checker that nobody asked for must not fail a kernel for a vendor's extension that it lacks,
/// or for being far slower than the driver. A kernel that never ends times out on the driver too.
void excuse_checkers_limits(CaseResult& result) {
  const bool is_too_slow =
      result.status == Status::timeout && !has_text(result.reason, "a spin that cannot end");
  // Any other status is a tool's crash, which is no limit but a fault that must be seen.
  const bool is_refused =
      result.detector() == "build" && !has_text(result.reason, "ended with status");
  if (!is_refused && !is_too_slow) return;
  result.status = Status::skip;
  const std::string cause = first_line(result.reason.substr(result.detector().size() + 2));
  result.notes.push_back(
      is_too_slow ? "the checker ran out of time on " + result.axis("impl")
                  : fmt::format("the checker cannot build {}: {}", result.axis("impl"), cause));
}

}  // namespace

void set_reports_aside(const fs::path& folder) {
  const Descriptor journal(open((folder / "journal").c_str(), O_RDWR | O_CLOEXEC));
  if (journal.get() >= 0 && flock(journal.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return;
  for (const std::string extension : {".json", ".csv"}) {
    std::error_code absent;
    if (!fs::is_regular_file(folder / ("report" + extension), absent)) continue;
    keep_previous(folder, extension);
    fs::remove(folder / ("report" + extension));
  }
}

RunRecord start_record(const RunRequest& request) {
  return {version, commit, fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
          request.command, request.worker.seed};
}

DeviceRecord record_of(const DeviceEntry& device, double copy_bytes_per_second) {
  const DeviceInfo& info = device.info;
  return {device.id,         info.name, info.platform, info.pci, info.driver, copy_bytes_per_second,
          name_of(info.kind)};
}

Results::Results(const PreparedRun& run)
    : run_(run),
      folder_(made(run.request.output)),
      journal_(folder_ / "journal", run.fingerprint(), slot_of(run.targets.size(), 0),
               run.request.resume),
      record_(start_record(run.request)) {
  remove_drafts(folder_);
  if (journal_.has_resumed()) {
    forget_doubtful_results();
    return;
  }
  keep_previous(folder_, ".json");
  keep_previous(folder_, ".csv");
}

void Results::forget_doubtful_results() {
  const auto unknowable = run_.impls_beyond_the_fingerprint();
  for (size_t target = 0; target < run_.targets.size(); ++target) {
    for (size_t position = 0; position < run_.plan.cases.size(); ++position) {
      const size_t slot = slot_of(target, position);
      if (!journal_.has(slot) || (unknowable.empty() && journal_.status(slot) != Status::crash))
        continue;
      const CaseResult result = journal_.read(slot);
      if (contains(unknowable, result.axis("impl")) || has_text(result.reason, killed_from_outside))
        journal_.forget(slot);
    }
  }
}

void Results::record(size_t target, size_t position, CaseResult result) {
  if (result.status == Status::skip && contains(run_.request.required, result.detector())) {
    result.status = Status::fail;
    result.reason = "required: " + result.reason;
  }
  if (run_.targets[target].is_race_check) excuse_checkers_limits(result);
  journal_.record(slot_of(target, position), result);
}

double Results::ceiling(size_t target) const {
  if (!has(target, ceiling_position())) return 0;
  return journal_.read(slot_of(target, ceiling_position())).metrics["bytes_per_second"];
}

void Results::for_each_case(bool (*wanted)(Status),
                            const std::function<void(CaseResult&)>& visit) const {
  for (size_t target = 0; target < run_.targets.size(); ++target) {
    const double copy = ceiling(target);
    const DeviceInfo& device = run_.targets[target].device.info;
    for (size_t position = 0; position < run_.plan.cases.size(); ++position) {
      const size_t slot = slot_of(target, position);
      if (!journal_.has(slot) || !wanted(journal_.status(slot))) continue;
      CaseResult result = journal_.read(slot);
      if (result.time && copy > 0)
        set_against_ceiling(*result.time, copy, device.kind == DeviceKind::gpu);
      result.replay =
          run_.replay(result, run_.plan.cases[position].is_timed && !run_.request.no_time);
      run_.expectations.apply(result, device.name);
      visit(result);
    }
  }
}

std::vector<FailureGroup> Results::failures() const {
  FailureGroups groups;
  for_each_case(is_failure, [&](const CaseResult& result) {
    if (result.fails_the_run()) groups.add(result);
  });
  return groups.list();
}

void Results::draft_expectations(const fs::path& file) const {
  Expectations draft;
  for_each_case([](Status status) { return status == Status::pass || is_failure(status); },
                [&](const CaseResult& result) {
                  const bool is_flaky = result.expectation && result.expectation->is_met;
                  if (is_failure(result.status) || is_flaky) draft.add(result);
                });
  draft.write(file);
}

std::vector<std::string> Results::notes() const {
  std::vector<std::string> notes = run_.warnings;
  std::set<std::string> on_hardware;
  std::set<std::string> on_checker;
  std::set<std::string> from_checkers;
  for (size_t target = 0; target < run_.targets.size(); ++target) {
    const DeviceEntry& device = run_.targets[target].device;
    for (const auto& remark : device.info.remarks()) notes.push_back(device.id + ": " + remark);
    if (has(target, ceiling_position()) && ceiling(target) == 0) {
      notes.push_back(fmt::format("{} has no copy ceiling: {}", device.id,
                                  journal_.read(slot_of(target, ceiling_position())).reason));
    }
    for (size_t position = 0; position < run_.plan.cases.size(); ++position) {
      const size_t slot = slot_of(target, position);
      if (!journal_.has(slot)) continue;
      if (device.info.is_simulated() && journal_.status(slot) != Status::out_of_scope) {
        for (std::string& note : journal_.read(slot).notes) from_checkers.insert(std::move(note));
      }
      if (journal_.status(slot) >= Status::skip) continue;
      const std::string& id = run_.plan.cases[position].id;
      (device.info.kind == DeviceKind::checker ? on_checker : on_hardware)
          .insert(fmt::format("{:d}{}", device.info.language == Language::opencl,
                              id.substr(id.rfind("/impl=") + 6)));
    }
  }
  notes.insert(notes.end(), from_checkers.begin(), from_checkers.end());
  for (const ProviderInfo& provider : run_.providers) {
    const bool is_opencl = provider.language == Language::opencl;
    const std::string key = fmt::format("{:d}{}", is_opencl, provider.name);
    if (provider.flag != "--kernel" || !on_hardware.contains(key) || on_checker.contains(key))
      continue;
    notes.push_back(fmt::format("races were not checked in {}: {}", provider.path,
                                is_opencl
                                    ? "that needs the checker, and a case of at most 2^17 items"
                                    : "add -d hip:sim32 -d hip:sim64, and a small size"));
  }
  return notes;
}

ReportHead Results::make_head() const {
  ReportHead head;
  head.run = record_;
  head.run.shard = run_.shard;
  for (size_t target = 0; target < run_.targets.size(); ++target) {
    head.devices.push_back(record_of(run_.targets[target].device, ceiling(target)));
  }
  std::map<std::array<std::string, 3>, std::map<std::string, u64>> outside;
  for_each_case([](Status status) { return status == Status::out_of_scope; },
                [&](const CaseResult& result) {
                  ++outside[{result.suite, result.device, result.axis("impl")}][result.reason];
                });
  for (const auto& [key, reasons] : outside) {
    OutOfScope& entry = head.out_of_scope.emplace_back(OutOfScope{key[1], key[0], key[2], 0, ""});
    for (const auto& reason : reasons) entry.count += reason.second;
    entry.example = std::ranges::max_element(reasons, {}, [](const auto& reason) {
                      return reason.second;
                    })->first;
  }
  head.notes = notes();
  return head;
}

std::pair<Summary, ReportHead> Results::write(std::vector<FailureGroup> failures,
                                              bool is_complete) {
  ReportHead head = make_head();
  head.failures = std::move(failures);
  head.run.is_complete = is_complete;
  JsonReportWriter json(folder_ / "report.json", head);
  CsvReportWriter csv(folder_ / "report.csv", run_.plan.axis_names, is_complete);
  Summary summary;
  for_each_case([](Status status) { return status != Status::out_of_scope; },
                [&](const CaseResult& result) {
                  json.add(result);
                  csv.add(result);
                  summary.add(result);
                });
  for (const FailureGroup& group : head.failures) summary.add_shrunk(group.smallest);
  csv.commit();
  json.commit();
  return {summary, head};
}

}  // namespace lockstep
