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
    const bool is_skip = result.status == Status::skip;
    row[is_skip ? "skipped" : "error_occurred"] = true;
    row[is_skip ? "skip_message" : "error_message"] = first_line(result.reason);
    // As Google Benchmark does: its script wants times even here.
    row.update({{"iterations", 0}, {"real_time", 0.0}, {"cpu_time", 0.0}, {"time_unit", "ns"}});
    return {row};
  }
  const Timing& time = *result.time;
  const auto timed = [&](double nanoseconds) {
    row.update({{"repetitions", time.samples_ns.size()},
                {"iterations", 1},
                {"real_time", nanoseconds},
                {"cpu_time", nanoseconds},
                {"time_unit", "ns"},
                {"bytes_per_second", time.bytes_per_second * time.median_ns / nanoseconds},
                {"items_per_second", time.items_per_second * time.median_ns / nanoseconds}});
    return row;
  };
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
  file.write("{\"context\": " + gbench_text(context) + ",\n\"benchmarks\": [");
  const char* separator = "\n";
  for (const CaseResult& result : report.cases) {
    for (const Json& row : rows_of(result))
      file.write(std::exchange(separator, ",\n") + gbench_text(row));
  }
  file.write("\n]}\n");
  file.commit();
}

}  // namespace lockstep
