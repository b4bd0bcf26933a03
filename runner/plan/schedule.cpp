#include "runner/plan/schedule.hpp"

#include <unordered_map>

#include "support/hash.hpp"

namespace lockstep {

namespace {

bool has_items(const Case& subject) {
  const auto is_zero = [&](const std::string& axis) { return subject[axis] == "0"; };
  return std::ranges::none_of(find_suite(subject.suite).size_axes(), is_zero);
}

}  // namespace

Schedule make_schedule(const PreparedRun& run, const Target& target) {
  constexpr u64 largest_small_bytes = 32 << 20;
  constexpr size_t most_in_batch = 200;
  constexpr size_t most_variants = 16;
  const bool may_time = !run.request.no_time && target.device.info.kind != DeviceKind::checker;

  Schedule schedule;
  std::string last_build;
  std::unordered_multimap<u64, size_t> timed_batches;  // by the hash of their problem
  const auto problem_of = [](const Case& subject) {
    return subject.id_without(find_suite(subject.suite).variant_axes());
  };
  const auto batch_for = [&](const std::string& problem) -> Batch& {
    const auto [first, last] = timed_batches.equal_range(hash_number(problem));
    for (auto entry = first; entry != last; ++entry) {
      Batch& batch = schedule.timed[entry->second];
      if (batch.size() == most_variants) continue;
      if (problem_of(Case::parse(run.plan.cases[batch[0]].id)) == problem) return batch;
    }
    timed_batches.emplace(hash_number(problem), schedule.timed.size());
    return schedule.timed.emplace_back();
  };

  for (size_t position = 0; position < run.plan.cases.size(); ++position) {
    const PlannedCase& planned = run.plan.cases[position];
    const Admission admission = run.admit(planned, target);
    if (admission.kind == Admission::Kind::is_left_out) continue;
    const Case subject = Case::parse(planned.id);
    ++schedule.cases;
    if (admission.kind == Admission::Kind::is_answered) {
      schedule.answered.push_back(position);
    } else if (planned.ladder > 0) {
      schedule.ladders[planned.ladder].push_back(position);
    } else if (may_time && planned.is_timed && has_items(subject)) {
      batch_for(problem_of(subject)).push_back(position);
    } else if (std::max(admission.bytes, find_suite(subject.suite).weight(subject)) >
               largest_small_bytes) {
      schedule.large.push_back({position});
    } else {
      std::vector<std::string> run_time_axes = find_suite(subject.suite).size_axes();
      run_time_axes.insert(run_time_axes.end(), {"data", "offset"});
      // Cases that differ only in these share their kernels.
      std::string build = subject.id_without(run_time_axes);
      if (build != last_build || schedule.small.back().size() == most_in_batch) {
        schedule.small.emplace_back();
      }
      last_build = std::move(build);
      schedule.small.back().push_back(position);
    }
  }
  return schedule;
}

}  // namespace lockstep
