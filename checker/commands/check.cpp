#include "checker/commands/check.hpp"

#include <fmt/format.h>

#include "checker/runtime/protocol.hpp"
#include "core/backend.hpp"
#include "core/include_scan.hpp"
#include "reports/failure_groups.hpp"
#include "reports/formats/json_reader.hpp"
#include "reports/formats/json_writer.hpp"
#include "reports/formats/writers.hpp"
#include "reports/verdict.hpp"
#include "runner/execution/executor.hpp"
#include "runner/failures/expectations.hpp"
#include "runner/providers/waivers.hpp"
#include "runner/results/results.hpp"
#include "runner/workers/device_list.hpp"
#include "support/build_identity.hpp"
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
  return shell_line(words);
}

/// Runs of one program with other arguments are other cases.
Case case_of(const CheckRequest& request) {
  Case subject{program_suite, {{"impl", program_name(request.files.at(0))}}};
  if (!request.arguments.empty()) subject.axes.emplace_back("args", shell_line(request.arguments));
  return subject;
}

struct WidthBuild {
  fs::path executable;
  checker::BuiltProgram program;
  std::optional<Finding> failure;
};

/// Builds the program for each device, side by side.
std::vector<WidthBuild> build_widths(const checker::ProgramFiles& files,
                                     const std::vector<DeviceEntry>& devices) {
  const auto build = reinterpret_cast<decltype(&lockstep_build_program)>(
      load_from_backend("sim", "lockstep_build_program"));
  std::vector<WidthBuild> builds(devices.size());
  const auto build_one = [&](u64 index, u64 /*end*/) {
    WidthBuild& own = builds[index];
    try {
      own.executable = files.folder / std::to_string(index) / "program";
      fs::create_directories(own.executable.parent_path());
      build(files, devices[index].info.wave_width, own.executable, own.program);
    } catch (const std::exception& error) {
      own.failure = finding_of(error);
    }
  };
  for_each_chunk(devices.size(), build_one, 1);
  throw_if_interrupted();
  for (WidthBuild& own : builds) {
    for (const fs::path& file : own.program.users_files) {
      if (has_changed_since(file, files.started))
        own.failure =
            Finding::of_gap("edited", file.string() + " changed while the program was being built",
                            "check it again");
    }
  }
  return builds;
}

}  // namespace

Report check_program(const CheckRequest& request, const RunRequest& run,
                     const CheckListener& listener) {
  OutputFolder output(run.output);
  output.set_reports_aside();
  require_sources(request.files);
  const Expectations expectations = run.expect.empty() ? Expectations() : Expectations(run.expect);
  const auto devices = checkers_named(run.devices);
  defer_interruptions();

  Report report;
  report.head.run = start_record(run);
  const TemporaryDirectory folder;
  const auto builds = build_widths(
      {request.files, split_shell_words(run.worker.build_options), folder.path()}, devices);
  ProgramInput input;
  for (size_t index = 0; index < devices.size(); ++index) {
    const DeviceEntry& device = devices[index];
    const WidthBuild& build = builds[index];
    const DeviceRecord& record = report.head.devices.emplace_back(record_of(device, 0));
    CaseResult& result = report.cases.emplace_back(blank_result(case_of(request), device.id));
    result.source = request.files[0];
    result.notes = build.program.notes;
    if (build.failure) {
      conclude(result, {*build.failure}, {.needs_every_case = true});
    } else {
      const auto waivers =
          resolve_waivers(expectations.waivers(), {fs::path(run.expect).parent_path(), "."},
                          build.program.users_files);
      listener.on_start(device.id);
      const Stopwatch clock;
      const ProgramEnd end =
          run_program({build.executable, request.arguments, device.info.wave_width, run.worker.seed,
                       request.timeout, waivers, expectations.expected_detectors(result, record)},
                      input, listener);
      result.seconds = clock.seconds();
      result.notes.insert(result.notes.end(), end.notes.begin(), end.notes.end());
      result.metrics["launches"] = static_cast<double>(end.launches);
      conclude(result, end.findings, {.needs_every_case = true});
      if (result.status != Status::pass) add_output(result, end.output);
    }
    result.replay = replay_of(request, run, device.id);
    // This leaves only UTF-8, whatever the program printed.
    result = parse_case(JsonView::parse(to_json(result), "a program's result"));
    expectations.apply(result, record);
    for (const std::string& note : result.notes) {
      if (!contains(report.head.notes, note)) report.head.notes.push_back(note);
    }
  }
  output.keep_previous_reports();
  report.head.run.is_complete = true;
  report.head.failures = failures_in(report);
  for (const std::string format : {"csv", "json"})
    write_report(report, format, fs::path(run.output) / ("report." + format));
  return report;
}

}  // namespace lockstep
