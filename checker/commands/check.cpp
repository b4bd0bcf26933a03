#include "checker/commands/check.hpp"

#include <fmt/format.h>

#include "checker/runtime/protocol.hpp"
#include "core/backend.hpp"
#include "reports/failure_groups.hpp"
#include "reports/findings.hpp"
#include "reports/formats/json_reader.hpp"
#include "reports/formats/json_writer.hpp"
#include "reports/formats/writers.hpp"
#include "runner/execution/executor.hpp"
#include "runner/failures/expectations.hpp"
#include "runner/results/results.hpp"
#include "runner/workers/device_list.hpp"
#include "support/interruption.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lockstep {
namespace {

void require_sources(const std::vector<std::string>& files) {
  constexpr std::array extensions = {".hip", ".cu", ".cpp", ".cc", ".cxx", ".c"};
  for (const std::string& file : files) {
    read_text_file(file, largest_kernel_source);
    if (contains(extensions, lower_case(fs::path(file).extension().string()))) continue;
    throw UsageError(file +
                     ": check builds .hip, .cu, .cpp and .c files into a program, whose own "
                     "arguments follow --. "
                     "For kernels alone, see `lockstep init` and `lockstep run --kernel`");
  }
}

std::vector<DeviceEntry> checkers_named(const std::vector<std::string>& names) {
  const std::vector<std::string> both = {"hip:sim32", "hip:sim64"};
  for (const std::string& name : names) {
    if (!contains(both, lower_case(name)))
      throw UsageError(fmt::format("check runs on hip:sim32 and hip:sim64, not '{}'", name));
  }
  return select_devices(names.empty() ? both : names);
}

/// Many programs start in a file named "main".
std::string program_name(const fs::path& first_file) {
  const fs::path file = fs::absolute(first_file).lexically_normal();
  return as_impl_name(file.stem() == "main" ? file.parent_path().filename() : file.stem());
}

std::string replay_of(const CheckRequest& request, const RunRequest& run,
                      const std::string& device) {
  std::vector<std::string> words = {run.program, "check"};
  words.insert(words.end(), request.files.begin(), request.files.end());
  words.insert(words.end(), {"-d", device, "--seed", std::to_string(run.worker.seed)});
  if (!run.worker.build_options.empty())
    words.push_back("--build-options=" + run.worker.build_options);
  if (!run.expect.empty()) words.insert(words.end(), {"--expect", run.expect});
  if (request.timeout != CheckRequest().timeout)
    words.insert(words.end(), {"--timeout", fmt::format("{}", request.timeout)});
  words.insert(words.end(), {"-o", replay_folder(run.output)});
  if (!request.arguments.empty()) words.emplace_back("--");
  words.insert(words.end(), request.arguments.begin(), request.arguments.end());
  std::ranges::transform(words, words.begin(), shell_word);
  return join(words, " ");
}

/// A finding says more than the wrong result that follows from it.
void judge(const ProgramEnd& end, CaseResult& result) {
  result.notes.insert(result.notes.end(), end.notes.begin(), end.notes.end());
  result.metrics["launches"] = static_cast<double>(end.launches);
  if (!end.findings.empty()) {
    result.reason = join(end.findings, between_findings);
    result.status = result.detector() == "crash"     ? Status::crash
                    : result.detector() == "timeout" ? Status::timeout
                                                     : Status::fail;
    if (end.was_stopped && result.status == Status::fail)
      result.notes.emplace_back("the program was stopped early, after what was found");
  } else if (!end.refusal.empty() || end.launches == 0) {
    result.status = Status::skip;
    result.reason =
        !end.refusal.empty()
            ? end.refusal
            : fmt::format("no_kernel: no kernel ran, and the program exited with status {}",
                          end.status);
  } else if (end.status != 0) {
    result.status = Status::fail;
    result.reason = fmt::format("mismatch: the program's own test failed: it exited with status {}",
                                end.status);
  }
  if (result.status != Status::pass && !trim(end.output).empty())
    result.reason.append(before_output).append(trim(end.output));
}

}  // namespace

Report check_program(const CheckRequest& request, const RunRequest& run,
                     const CheckListener& listener) {
  require_sources(request.files);
  const Expectations expectations = run.expect.empty() ? Expectations() : Expectations(run.expect);
  const auto devices = checkers_named(run.devices);
  const auto build = reinterpret_cast<decltype(&lockstep_build_program)>(
      load_from_backend("sim", "lockstep_build_program"));
  make_directories(run.output);
  defer_interruptions();

  const Case subject{program_suite, {{"impl", program_name(request.files.at(0))}}};
  Report report;
  report.head.run = start_record(run);
  for (const DeviceEntry& device : devices)
    report.cases.push_back(blank_result(subject, device.id));
  const TemporaryDirectory folder;
  const auto executable = [&](size_t index) {
    return folder.path() / std::to_string(index) / "program";
  };
  const auto build_one = [&](u64 index, u64 /*end*/) {
    CaseResult& result = report.cases[index];
    make_directories(executable(index).parent_path());
    try {
      build({request.files, run.worker.build_options}, devices[index].info.wave_width,
            executable(index), result.notes);
    } catch (const BuildError& error) {
      result.status = Status::fail;
      result.reason = "build: " + from_first_error(error.what());
    }
  };
  for_each_chunk(devices.size(), build_one, 1);

  for (size_t index = 0; index < devices.size(); ++index) {
    throw_if_interrupted();
    const DeviceEntry& device = devices[index];
    CaseResult& result = report.cases[index];
    if (result.status == Status::pass) {
      listener.on_start(device.id);
      const Stopwatch clock;
      judge(run_program({executable(index), request.arguments, device.info.wave_width,
                         run.worker.seed, request.timeout, expectations.waivers()},
                        listener),
            result);
      result.seconds = clock.seconds();
    }
    result.replay = replay_of(request, run, device.id);
    // This leaves only UTF-8, whatever the program printed.
    result = parse_case(JsonView::parse(to_json(result), "a program's result"));
    expectations.apply(result, device.info.name);
    report.head.devices.push_back(record_of(device, 0));
    for (const std::string& note : result.notes) {
      if (!contains(report.head.notes, note)) report.head.notes.push_back(note);
    }
  }
  report.head.run.is_complete = true;
  report.head.failures = failures_in(report);
  for (const std::string format : {"csv", "json"})
    write_report(report, format, fs::path(run.output) / ("report." + format));
  return report;
}

}  // namespace lockstep
