#include "reports/json_reader.hpp"

#include "core/errors.hpp"

namespace lockstep {
namespace {

std::uint64_t count_or_zero(const JsonView& json, const std::string& key) {
  const auto found = json.find(key);
  return found ? found->count() : 0;
}

double number_or_zero(const JsonView& json, const std::string& key) {
  const auto found = json.find(key);
  return found ? found->number() : 0;
}

CaseResult::Values parse_values(const JsonView& json, const std::string& key) {
  CaseResult::Values values;
  for (const auto& [axis, value] : json.members_of(key)) values.emplace_back(axis, value.word());
  return values;
}

Timing parse_timing(const JsonView& json) {
  Timing time{json["median_ns"].number(),
              {},
              number_or_zero(json, "noise"),
              number_or_zero(json, "items_per_second"),
              number_or_zero(json, "bytes_per_second"),
              number_or_zero(json, "copy_fraction")};
  if (time.median_ns <= 0) json["median_ns"].fail("expected a time above 0");
  for (const JsonView& sample : json.items_of("samples_ns")) {
    time.samples_ns.push_back(sample.number());
  }
  return time;
}

ReportHead parse_head(const JsonView& json) {
  const JsonView run = json["run"];
  ReportHead head;
  head.run = {run.word_or("version"), run.word_or("commit"),      run.word_or("date"),
              run.word_or("command"), count_or_zero(run, "seed"), run["complete"].flag()};
  for (const JsonView& device : json["devices"].items()) {
    head.devices.push_back({device["id"].text(), device.word_or("name"), device.word_or("platform"),
                            device.word_or("pci"), device.word_or("driver"),
                            number_or_zero(device, "copy_bytes_per_second")});
  }
  for (const JsonView& group : json.items_of("failures")) {
    head.failures.push_back({group["cause"].text(), group["count"].count(),
                             parse_case(group["smallest"]), group.word_or("saved")});
  }
  for (const JsonView& outside : json.items_of("out_of_scope")) {
    head.out_of_scope.push_back({outside["device"].text(), outside["suite"].text(),
                                 outside["impl"].text(), outside["count"].count(),
                                 outside.word_or("example")});
  }
  for (const JsonView& note : json.items_of("notes")) head.notes.push_back(note.text());
  return head;
}

}  // namespace

CaseResult parse_case(const JsonView& json) {
  CaseResult result;
  result.id = json["id"].text();
  result.suite = json["suite"].text();
  result.device = json["device"].text();
  result.axes = parse_values(json, "axes");
  result.resolved = parse_values(json, "resolved");
  const std::string status = json["status"].text();
  try {
    result.status = parse_status(status);
  } catch (const UsageError& error) {
    json["status"].fail(error.what());
  }
  result.reason = json.word_or("reason");
  result.replay = json.word_or("replay");
  result.digest = json.word_or("digest");
  if (const auto wrong = json.find("mismatch")) {
    result.mismatch = {wrong->word_or("buffer"),          count_or_zero(*wrong, "index"),
                       wrong->word_or("expected"),        wrong->word_or("actual"),
                       count_or_zero(*wrong, "count"),    count_or_zero(*wrong, "group"),
                       count_or_zero(*wrong, "work_item")};
  }
  if (const auto time = json.find("time")) result.time = parse_timing(*time);
  for (const auto& [name, value] : json.members_of("metrics"))
    result.metrics[name] = value.number();
  if (const auto known = json.find("expectation")) {
    result.expectation = {(*known)["status"].text(), known->word_or("reason"),
                          (*known)["met"].flag()};
  }
  return result;
}

Report read_report(const fs::path& path) {
  const JsonView json = JsonView::read(fs::is_directory(path) ? path / "report.json" : path);
  if (!json.find("schema")) json.fail("not a Lockstep report: it has no \"schema\"");
  json.require_schema(report_schema);
  Report report{parse_head(json), {}};
  for (const JsonView& entry : json["cases"].items()) report.cases.push_back(parse_case(entry));
  return report;
}

}  // namespace lockstep
