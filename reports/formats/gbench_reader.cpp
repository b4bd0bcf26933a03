#include "reports/formats/gbench_reader.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "reports/statistics.hpp"
#include "reports/terminal/text_table.hpp"
#include "reports/verdict.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

struct Benchmark {
  std::string name;       ///< without an aggregate's suffix
  std::string aggregate;  ///< such as "median"; empty for a repetition
};

/// Before version 1.5, only its suffix marks an aggregate.
Benchmark identify(const JsonView& row, const std::unordered_set<std::string>& names) {
  const std::string name = row["name"].text();
  const std::string run_type = row.word_or("run_type");
  if (run_type == "iteration") return {name, ""};
  const size_t suffix = std::min(name.rfind('_'), name.size());
  const std::string stem = name.substr(0, suffix);
  const std::string ending = name.substr(std::min(suffix + 1, name.size()));
  if (run_type == "aggregate")
    return {row.word_or("run_name", stem), row.word_or("aggregate_name", ending)};
  const std::array<std::string_view, 4> statistics = {"mean", "median", "stddev", "cv"};
  const bool is_statistic = contains(statistics, ending) && names.contains(stem + "_stddev");
  return is_statistic || row.find("big_o") || row.find("rms") ? Benchmark{stem, ending}
                                                              : Benchmark{name, ""};
}

double nanoseconds_of(const JsonView& row) {
  constexpr std::array<std::string_view, 4> units = {"ns", "us", "ms", "s"};
  const auto unit = row.find("time_unit");
  const size_t thousands = unit ? unit->parsed([&](const std::string& name) {
    return index_of_name("time unit", name, units);
  })
                                : 0;
  return row.number_or("real_time", NAN) * std::pow(1000.0, static_cast<double>(thousands));
}

bool is_set(const JsonView& row, const std::string& key) {
  const auto found = row.find(key);
  return found && found->flag();
}

/// Any other number in a row is a counter of the benchmark's own.
constexpr std::array<std::string_view, 10> standard_numbers = {
    "family_index",     "per_family_instance_index",
    "repetitions",      "repetition_index",
    "threads",          "iterations",
    "real_time",        "cpu_time",
    "items_per_second", "bytes_per_second"};

/// What tells two benchmarks of one name apart, in the versions that write it.
std::string instance_of(const JsonView& row) {
  return row.word_or("family_index") + "/" + row.word_or("per_family_instance_index");
}

struct Gathered {
  CaseResult result;
  std::string instance;
  std::set<std::string> rows_seen = {};  ///< by aggregate or repetition
  bool has_aggregates = false;
  std::vector<double> samples = {};
  std::map<std::string, double> aggregates = {};
  std::map<std::string, std::vector<double>> counters = {};
  std::uint64_t repetitions = 0;
  double items = 0;  ///< in one iteration
  double bytes = 0;

  /// False if a row of the same name must be another benchmark's.
  bool claims(const JsonView& row, const std::string& aggregate) {
    const std::string place = aggregate.empty() ? row.word_or("repetition_index") : aggregate;
    if (aggregate.empty() && has_aggregates) return false;
    has_aggregates = has_aggregates || !aggregate.empty();
    return place.empty() || rows_seen.insert(place).second;
  }

  void add(const JsonView& row, const std::string& aggregate) {
    if (is_set(row, "error_occurred")) {
      conclude(result, {{Finding::Kind::error, row.word_or("error_message")}});
    } else if (is_set(row, "skipped")) {
      if (result.status != Status::pass) return;
      conclude(result, {Finding::of_limit("skipped", row.word_or("skip_message"))});
    } else {
      add_measured(row, aggregate);
    }
  }

  void add_measured(const JsonView& row, const std::string& aggregate) {
    const double time = aggregates[aggregate] = nanoseconds_of(row);
    if (aggregate == "stddev") {
      // The oldest files do not say, and a deviation takes at least two.
      repetitions =
          static_cast<std::uint64_t>(std::clamp(row.number_or("repetitions", 2), 2.0, 1e9));
      return;
    }
    if (aggregate.empty()) samples.push_back(time);
    items = row.number_or("items_per_second", 0) * time / 1e9;
    bytes = row.number_or("bytes_per_second", 0) * time / 1e9;
    if (!aggregate.empty() && !samples.empty()) return;
    for (const auto& [name, value] : row.members()) {
      if (value.is_number() && !contains(standard_numbers, name))
        counters[name].push_back(value.number());
    }
  }

  /// False if the times cannot be true.
  bool settle() {
    if (result.status != Status::pass) return true;
    for (const auto& [name, values] : counters) result.metrics[name] = median(values);
    if (samples.empty()) samples = {aggregates[aggregates.contains("median") ? "median" : "mean"]};
    if (!std::ranges::all_of(samples, [](double time) { return time > 0 && std::isfinite(time); }))
      return false;
    const double middle = median(samples);
    Timing time{middle, samples, relative_noise(samples), items / middle * 1e9,
                bytes / middle * 1e9};
    if (samples.size() == 1 && aggregates["stddev"] > 0) {
      time.noise = aggregates["stddev"] / middle;
      time.summarised_samples = repetitions;
    }
    result.time = time;
    return true;
  }
};

}  // namespace

Report parse_gbench(const JsonView& document) {
  Report report;
  report.head.run.is_complete = true;
  DeviceRecord& host = report.head.devices.emplace_back();
  host.id = "host";
  host.platform = "Google Benchmark";
  host.kind = "cpu";
  if (const auto context = document.find("context")) {
    report.head.run.date = context->word_or("date");
    report.head.run.command = context->word_or("executable");
    host.name = fmt::format("{} cores", context->word_or("num_cpus", "unknown"));
    host.driver = context->word_or("library_build_type");
    if (is_set(*context, "cpu_scaling_enabled"))
      report.head.notes.emplace_back("CPU frequency scaling was on");
  }

  auto rows = document["benchmarks"].items();
  std::ranges::move(document.items_of("unmeasured"), std::back_inserter(rows));
  std::unordered_set<std::string> names;
  for (const JsonView& row : rows) names.insert(row["name"].text());
  std::vector<Gathered> cases;
  std::unordered_map<std::string, std::vector<size_t>> places;
  for (const JsonView& row : rows) {
    const auto [name, aggregate] = identify(row, names);
    if (!aggregate.empty() && aggregate != "mean" && aggregate != "median" && aggregate != "stddev")
      continue;
    auto& namesakes = places[name];
    const auto owner = std::find_if(namesakes.rbegin(), namesakes.rend(), [&](size_t place) {
      return cases[place].instance == instance_of(row);
    });
    size_t place = cases.size();
    if (owner != namesakes.rend() && cases[*owner].claims(row, aggregate)) {
      place = *owner;
    } else {
      namesakes.push_back(place);
      Gathered& added = cases.emplace_back(Gathered{{}, instance_of(row)});
      added.result.id = namesakes.size() == 1 ? name : fmt::format("{}#{}", name, namesakes.size());
      added.result.suite = name.substr(0, name.find('/'));
      added.claims(row, aggregate);
    }
    cases[place].add(row, aggregate);
  }
  size_t impossible = 0;
  for (Gathered& one : cases) {
    one.result.device = host.id;
    impossible += one.settle() ? 0 : 1;
    report.cases.push_back(std::move(one.result));
  }
  if (impossible > 0)
    report.head.notes.push_back(count_of(impossible, "case") +
                                " had no time above 0, and is taken as untimed");
  return report;
}

}  // namespace lockstep
