// Google Benchmark's JSON: a row for each sample, as a repetition, and one for their median.

#include <nlohmann/json.hpp>

#include "reports/formats/writers.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

using Json = nlohmann::ordered_json;

std::vector<Json> rows_of(const CaseResult& result) {
  const std::string name = result.id + "/device=" + result.device;
  Json row = {{"name", name}, {"run_name", name}, {"run_type", "iteration"}, {"threads", 1}};
  if (!result.time) {
    if (result.status == Status::pass) return {};
    const bool is_skip = result.status == Status::skip && !result.leaves_a_gap();
    row[is_skip ? "skipped" : "error_occurred"] = true;
    row[is_skip ? "skip_message" : "error_message"] =
        result.leaves_a_gap() ? "not checked: " + result.unchecked : first_line(result.reason);
    return {row};
  }
  const Timing& time = *result.time;
  const auto timed = [&](double nanoseconds) {
    row.update({{"repetitions", std::max<size_t>(time.samples_ns.size(), time.summarised_samples)},
                {"iterations", 1},
                {"real_time", nanoseconds},
                {"cpu_time", nanoseconds},
                {"time_unit", "ns"}});
    for (const auto& [key, rate] : {std::pair{"bytes_per_second", time.bytes_per_second},
                                    {"items_per_second", time.items_per_second}}) {
      if (rate > 0) row[key] = rate * time.median_ns / nanoseconds;
    }
    return row;
  };
  for (const auto& [counter, value] : result.metrics) row.emplace(counter, value);
  std::vector<Json> rows;
  for (const double sample : time.samples_ns) {
    row["repetition_index"] = rows.size();
    rows.push_back(timed(sample));
  }
  row.erase("repetition_index");
  row.update({{"name", name + "_median"},
              {"run_type", "aggregate"},
              {"aggregate_name", "median"},
              {"aggregate_unit", "time"}});
  rows.push_back(timed(time.median_ns));
  if (time.summarised_samples > 1) {
    const double deviation = time.noise * time.median_ns;
    row.update({{"name", name + "_stddev"},
                {"aggregate_name", "stddev"},
                {"real_time", deviation},
                {"cpu_time", deviation}});
    rows.push_back(row);
  }
  return rows;
}

std::string gbench_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

void write_gbench(const Report& report, const fs::path& path) {
  Json context = {{"date", report.head.run.date}, {"executable", report.head.run.command}};
  for (const DeviceRecord& device : report.head.devices)
    context["device " + device.id] = device.name;
  AtomicFile file(path);
  file.write("{\"context\": " + gbench_text(context));
  // Its scripts would take a row without a time for a time of 0, so those have a list of their own.
  for (const bool is_timed : {true, false}) {
    file.write(is_timed ? ",\n\"benchmarks\": [" : ",\n\"unmeasured\": [");
    const char* separator = "\n";
    for (const CaseResult& result : report.cases) {
      if (result.time.has_value() != is_timed) continue;
      for (const Json& row : rows_of(result))
        file.write(std::exchange(separator, ",\n") + gbench_text(row));
    }
    file.write("\n]");
  }
  file.write("}\n");
  file.commit();
}

}  // namespace lockstep
