#include "runner/tuning/tuner.hpp"

#include <numeric>

#include "runner/plan/admission.hpp"
#include "runner/plan/given_axes.hpp"
#include "runner/providers/provider.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

std::vector<std::string> values_or(const std::vector<AxisList>& given, const char* axis,
                                   const std::vector<std::string>& otherwise) {
  const auto found = std::ranges::find(given, axis, &AxisList::axis);
  return found == given.end() ? otherwise : found->values;
}

bool has_opt_in(const Suite& suite, const std::string& name) {
  const Axis* axis = suite.find_axis(name);
  return axis != nullptr && axis->is_opt_in;
}

Case case_to_tune(const Suite& suite, const std::vector<AxisList>& given) {
  Case subject = suite.open_case();
  for (const auto& [axis, values] : given) {
    if (axis == "type") continue;
    if (values.size() > 1) throw UsageError("tune takes one value of " + axis);
    subject.set(axis, values.at(0));
  }
  return suite.complete(subject);
}

/// As one batch, or with `workers` as a batch each.
std::vector<CaseResult> run_cases(WorkerPool& pool, const Job& job, const std::vector<Case>& cases,
                                  size_t workers = 0) {
  Batch all(cases.size());
  std::iota(all.begin(), all.end(), 0);
  std::deque<Batch> batches;
  for (size_t number = 0; workers > 0 && number < cases.size(); ++number)
    batches.push_back({number});
  if (workers == 0 && !all.empty()) batches.push_back(all);
  std::vector<CaseResult> results(cases.size());
  pool.run(job, batches, std::max<size_t>(workers, 1),
           {[&](size_t number) { return cases[number].id(); },
            [&](size_t number, CaseResult result) { results[number] = std::move(result); }});
  return results;
}

}  // namespace

std::vector<TuningProblem> tuning_problems(const std::vector<std::string>& suites,
                                           const std::vector<std::string>& axes) {
  std::vector<const Suite*> chosen;
  if (suites.empty()) chosen.assign(built_in_suites().begin(), built_in_suites().end());
  for (const auto& name : suites) chosen.push_back(&find_suite(name));
  std::vector<AxisRequest> types;
  std::vector<std::string> sizes;
  for (const auto& text : axes) {
    const AxisRequest request = AxisRequest::parse(text);
    const bool is_opt_in = std::ranges::any_of(
        chosen, [&](const Suite* suite) { return has_opt_in(*suite, request.name); });
    if (request.name != "type" && request.name != "n" && !is_opt_in)
      throw UsageError("tune takes only the axes type and n, and a suite's opt-in ones, not " +
                       request.name);
    if (is_opt_in)
      std::erase_if(chosen, [&](const Suite* suite) { return !has_opt_in(*suite, request.name); });
    if (request.name != "n") types.push_back(request);
    if (request.name == "n")
      std::ranges::copy(
          Axis::of_counts("n", "", 0, 1, u64{1} << 40U).parse(join(request.items, ",")),
          std::back_inserter(sizes));
  }
  if (sizes.empty()) {
    for (const SizeClass& size : size_classes) sizes.push_back(std::to_string(size.tuned_at));
  }
  const auto given = match_axes(types, chosen);
  std::vector<std::pair<size_t, TuningProblem>> ranked;
  for (const Suite* suite : chosen) {
    if (!given.contains(suite)) continue;
    const Axis* axis = suite->find_axis("type");
    const auto names = values_or(given.at(suite), "type",
                                 axis != nullptr ? axis->words : std::vector<std::string>{"u8"});
    for (size_t rank = 0; rank < names.size(); ++rank) {
      const Case base = case_to_tune(*suite, given.at(suite));
      const Case typed = axis != nullptr ? base.with("type", names[rank]) : base;
      for (const auto& size : sizes) {
        const auto subject = job_of<Tunable>(*suite).sized_for_tuning(typed, std::stoull(size));
        if (subject)
          ranked.emplace_back(
              rank, TuningProblem{*subject, names[rank], &size_class_of(std::stoull(size))});
      }
    }
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
  std::vector<TuningProblem> problems;
  problems.reserve(ranked.size());
  for (auto& entry : ranked) problems.push_back(std::move(entry.second));
  if (problems.empty()) throw UsageError("no suite is tuned at these sizes");
  return problems;
}

Tuner::Tuner(const DeviceEntry& device, double timeout, const WorkerSetup& setup)
    : device_(device),
      timer_(device.worker_setup(setup), timeout),
      builders_(device.worker_setup(setup), timeout),
      // A host's driver compiles a kernel only when it is first launched.
      most_builders_(device.info.kind == DeviceKind::gpu ? std::min(usable_cores(), 16U) : 1) {}

std::vector<CaseResult> Tuner::screen(const std::vector<Case>& cases,
                                      const std::function<bool()>& is_out_of_time) {
  const size_t at_once = 4 * most_builders_;
  std::vector<CaseResult> results;
  for (size_t first = 0; first < cases.size() && (first == 0 || !is_out_of_time());
       first += at_once) {
    const auto span = std::span(cases).subspan(first, std::min(at_once, cases.size() - first));
    const std::vector<Case> some(span.begin(), span.end());
    try {
      if (most_builders_ > 1 && some.size() > 1)
        run_cases(builders_, {Job::Mode::build, {}}, some, most_builders_);
    } catch (const MissingDevice&) {
      // The GPU admits fewer processes than that, so the one that times the shapes compiles them.
      most_builders_ = 1;
    }
    std::ranges::move(run_cases(timer_, {Job::Mode::screen, {}}, some),
                      std::back_inserter(results));
  }
  return results;
}

AxisValues Tuner::current_shape(const Case& problem) {
  return timer_.run_one({Job::Mode::build, {}}, problem.id()).resolved;
}

SearchResult Tuner::tune(const Case& problem, double seconds, Coverage coverage) {
  const Admission admission =
      admit(problem, {device_}, {own_provider()->info()}, SizeOrigin::profile);
  if (admission.kind != Admission::Kind::runs) {
    SearchResult refused;
    refused.obstacle = admission.limit + ": " + admission.reason;
    return refused;
  }
  return search_shapes(problem, device_.info.kind, measurer_for(seconds), coverage);
}

SearchResult Tuner::choose(const std::vector<Case>& shapes, double seconds) {
  return choose_shape(shapes, measurer_for(seconds));
}

Measurer Tuner::measurer_for(double seconds) {
  const auto is_out_of_time = [seconds, clock = Stopwatch()] { return clock.seconds() > seconds; };
  const Job final_round{Job::Mode::time, {}, {.least_samples = 11, .seconds = 0.02}};
  return {
      [=, this](const std::vector<Case>& cases) { return screen(cases, is_out_of_time); },
      [=, this](const std::vector<Case>& cases) { return run_cases(timer_, final_round, cases); },
      is_out_of_time};
}

}  // namespace lockstep
