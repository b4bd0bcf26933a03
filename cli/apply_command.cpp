#include <fmt/format.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "reports/terminal/summary.hpp"
#include "runner/plan/companions.hpp"
#include "runner/plan/input_file.hpp"
#include "runner/plan/prepared_run.hpp"
#include "runner/workers/worker_pool.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

using NamedFile = std::pair<const char*, std::string>;

void check_output(const NamedFile& named, const std::vector<NamedFile>& others) {
  const fs::path output = named.second;
  std::error_code absent;
  for (const auto& [flag, other] : others) {
    const bool is_same = fs::equivalent(output, other, absent) ||
                         fs::weakly_canonical(fs::absolute(output), absent) ==
                             fs::weakly_canonical(fs::absolute(other, absent), absent);
    if (!other.empty() && is_same && !fs::is_other(output, absent))
      throw UsageError(fmt::format("{} would overwrite {}", named.first, flag));
  }
  if (fs::is_directory(output, absent)) throw UsageError(output.string() + " is a folder");
  const fs::path folder = fs::absolute(output).parent_path();
  if (!fs::is_other(output, absent) && access(folder.c_str(), W_OK) != 0) {
    throw UsageError(fmt::format("cannot write {}: {}", output.string(), system_message()));
  }
}

void check_outputs(const std::string& output, const WorkerSetup& setup) {
  const Companions& beside = setup.companions;
  std::vector<NamedFile> others = {
      {"--input", setup.input}, {"--values", beside.values}, {"--offsets", beside.offsets}};
  check_output({"--output", output}, others);
  others.emplace_back("--output", output);
  if (!beside.values_output.empty())
    check_output({"--values-output", beside.values_output}, others);
}

std::string value_asked(const RunRequest& request, const std::string& axis) {
  for (const auto& text : request.axes) {
    if (const AxisRequest asked = AxisRequest::parse(text); asked.name == axis)
      return asked.items.at(0);
  }
  return "";
}

void settle_companions(RunRequest& request, const Suite& suite,
                       const std::vector<std::string>& primary) {
  Companions& beside = request.worker.companions;
  for (const auto& [flag, is_given, axis] :
       {std::tuple("--values-output", !beside.values_output.empty(), "values"),
        std::tuple("--offsets", !beside.offsets.empty(), "segment"),
        std::tuple("--primary", !primary.empty(), "direction")}) {
    if (is_given && suite.find_axis(axis) == nullptr)
      throw UsageError(fmt::format("{} takes no {}", suite.name(), flag));
  }
  beside.values_type = value_asked(request, "values");
  if (!beside.values_output.empty() && beside.values_type == "none")
    throw UsageError("--values-output needs values, not values=none");
  for (const auto& text : primary) {
    try {
      beside.primary.push_back(parse_count(text));
    } catch (const UsageError& error) {
      throw UsageError(std::string("the primary index is out of range: ") + error.what());
    }
  }
  // A transform is one byte longer than its `n`.
  std::error_code unknown;
  const u64 bytes = fs::file_size(request.worker.input, unknown);
  if (!primary.empty() && value_asked(request, "n").empty() && !unknown && bytes > 0)
    request.axes.push_back(fmt::format("n={}", bytes - 1));
}

/// The planned case, with the axes that the companions decide. It refuses those that are unsound.
Case case_with_companions(const PreparedRun& run, std::vector<std::string>& warnings) {
  Case subject = Case::parse(run.plan.cases[0].id);
  const Suite& suite = find_suite(subject.suite);
  const WorkerSetup& setup = run.request.worker;
  const Companions& beside = setup.companions;
  DataSource source;
  if (!beside.values_output.empty() || !beside.offsets.empty() || !beside.primary.empty()) {
    const LoadedArray file = load_input(
        setup, suite, subject.has("type") ? std::optional(subject.type()) : std::nullopt);
    source = {setup.seed, file.items, load_companions(beside, file, warnings)};
  }
  if (source.companions.contains("values") && beside.values_type.empty())
    subject.set("values", size_of(source.companions.at("values").type()) > 4 ? "u64" : "u32");
  subject = suite.fitted_to_companions(subject, source);
  if (const std::string why = suite.conflict(subject); !why.empty()) throw UsageError(why);
  return subject;
}

/// A GPU if there is one, else a CPU that runs kernels, else the reference.
const Target& best_target(const std::vector<Target>& targets) {
  const auto rank = [](const Target& target) {
    return std::pair(target.device.info.kind, target.device.info.language == Language::none);
  };
  return *std::min_element(targets.begin(), targets.end(),
                           [&](const Target& a, const Target& b) { return rank(a) < rank(b); });
}

}  // namespace

int apply_command(RunRequest request, const std::string& output,
                  const std::vector<std::string>& primary) {
  check_outputs(output, request.worker);
  Sweep fallbacks;
  fallbacks.suite = &find_suite(request.suites.at(0));
  settle_companions(request, *fallbacks.suite, primary);
  const PreparedRun run = prepare_run(std::move(request), Profile{{fallbacks}, {}});
  if (run.plan.cases.size() != 1) throw UsageError("apply takes one value for each axis");
  auto warnings = run.warnings;
  const Case subject = case_with_companions(run, warnings);
  for (const auto& warning : warnings) fmt::print(stderr, "lockstep: warning: {}\n", warning);

  Target target = best_target(run.targets);
  target.device.is_named = true;
  for (const auto& remark : target.device.info.remarks()) {
    fmt::print(stderr, "lockstep: {}: {}\n", target.device.id, remark);
  }
  const std::string id = subject.id();
  const Admission admission = run.admit(subject, target);
  CaseResult result;
  result.status = admission.status;
  result.reason = admission.reason;
  if (admission.kind == Admission::Kind::runs) {
    WorkerPool pool(target.device.worker_setup(run.request.worker), run.request.timeout);
    result = pool.run_one({Job::Mode::check, {}, {}, "", output}, id);
  }
  if (is_failure(result.status)) {
    result.replay = run.replay(result, false);
    fmt::print(stderr, "FAILED on {}, so {} was not written:\n{}", target.device.id, output,
               describe_failure(result));
    return some_failed;
  }
  if (result.status != Status::pass) {
    throw MissingDevice(fmt::format("{} cannot run {}: {}", target.device.id, id, result.reason));
  }
  // Not on standard output, which may be the output file.
  const std::string type = result.axis("type");
  const std::string& values_output = run.request.worker.companions.values_output;
  fmt::print(stderr, "{} of {} {}items on {} passed its check; wrote {}\n", result.suite,
             result.axis("n"), type.empty() ? "" : type + " ", target.device.id,
             values_output.empty() ? output : output + " and " + values_output);
  const auto is_piped = [](const std::string& path) {
    std::error_code absent;
    return path == "/dev/stdout" || fs::equivalent(path, "/dev/stdout", absent);
  };
  fmt::print(is_piped(output) || is_piped(values_output) ? stderr : stdout, "{}", result.reason);
  return all_passed;
}

}  // namespace lockstep
