#include "reports/formats/nvbench_reader.hpp"

#include <cmath>

#include "core/scalar.hpp"
#include "reports/verdict.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

/// Each summary's number, by its tag. nvbench writes numbers as strings.
std::map<std::string, double> summaries_of(const JsonView& state) {
  std::map<std::string, double> numbers;
  for (const JsonView& summary : state.items_of("summaries")) {
    for (const JsonView& datum : summary.items_of("data")) {
      if (datum.word_or("name") != "value") continue;
      const auto number = parse_number(datum.word_or("value"));
      if (number && std::isfinite(*number))
        numbers[summary["tag"].text()] = static_cast<double>(*number);
    }
  }
  return numbers;
}

std::optional<Timing> timing_from(std::map<std::string, double> numbers) {
  for (const auto& [run, clock] : {std::pair<std::string, std::string>{"nv/cold", "/time/gpu"},
                                   {"nv/batch", "/time/gpu"},
                                   {"nv/cpu_only", "/time/cpu"}}) {
    const double nanoseconds = numbers[run + clock + "/mean"] * 1e9;
    if (nanoseconds <= 0) continue;
    Timing time{nanoseconds,
                {nanoseconds},
                std::fabs(numbers[run + clock + "/stdev/relative"]),
                numbers[run + "/bw/item_rate"],
                numbers[run + "/bw/global/bytes_per_second"]};
    time.summarised_samples =
        static_cast<std::uint64_t>(std::clamp(numbers[run + "/sample_size"], 0.0, 1e15));
    return time;
  }
  return std::nullopt;
}

CaseResult parse_state(const std::string& benchmark, const JsonView& state) {
  CaseResult result;
  result.id = result.suite = benchmark;
  result.device = state.find("device") ? "cuda:" + state["device"].word() : "host";
  for (const JsonView& axis : state.items_of("axis_values")) {
    const auto& [name, value] = result.axes.emplace_back(axis["name"].text(), axis["value"].word());
    result.id.append("/").append(name).append("=").append(value);
  }
  if (const auto skipped = state.find("is_skipped"); skipped && skipped->flag()) {
    // It also skips a state that threw.
    const std::string reason = state.word_or("skip_reason");
    conclude(result,
             {reason.starts_with("Unexpected error") ? Finding{Finding::Kind::error, reason}
                                                     : Finding::of_limit("skipped", reason)});
    return result;
  }
  const auto numbers = summaries_of(state);
  result.time = timing_from(numbers);
  for (const auto& number : numbers) {
    if (!number.first.starts_with("nv/")) result.metrics.insert(number);
  }
  return result;
}

}  // namespace

Report parse_nvbench(const JsonView& document) {
  const JsonView meta = document["meta"];
  const JsonView version = meta["version"]["json"]["major"];
  if (version.count() != 1) version.fail("expected version 1 of nvbench's JSON");
  Report report;
  report.head.run.is_complete = true;
  if (const auto words = meta.find("argv")) report.head.run.command = join(words->words(), " ");
  auto& devices = report.head.devices;
  for (const JsonView& device : document.items_of("devices")) {
    devices.push_back(
        {"cuda:" + device["id"].word(), device.word_or("name"), "nvbench", "", "", 0, "gpu"});
  }

  std::map<std::string, size_t> namesakes;
  for (const JsonView& benchmark : document["benchmarks"].items()) {
    for (const JsonView& state : benchmark.items_of("states")) {
      CaseResult& result = report.cases.emplace_back(parse_state(benchmark["name"].text(), state));
      if (const size_t count = ++namesakes[result.device + result.id]; count > 1)
        result.id += "#" + std::to_string(count);
      if (std::ranges::count(devices, result.device, &DeviceRecord::id) > 0) continue;
      if (result.device != "host") state["device"].fail("expected one of the listed devices");
      devices.push_back({"host", "", "nvbench", "", "", 0, "cpu"});
    }
  }
  return report;
}

}  // namespace lockstep
