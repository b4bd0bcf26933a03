#include "runner/failures/expectations.hpp"

#include <fnmatch.h>
#include <nlohmann/json.hpp>

#include "reports/findings.hpp"
#include "runner/providers/waivers.hpp"
#include "support/json_view.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

bool fits(const std::string& pattern, const std::string& text) {
  return pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

constexpr std::array<std::string_view, 12> detectors = {
    "mismatch", "guard", "race",   "divergence", "uninitialised", "crash",
    "timeout",  "build", "timing", "error",      "tuning",        "required"};

/// An entry without the key may name it as drafted reasons do, before a colon.
std::string detector_named_in(const JsonView& entry) {
  if (const auto named = entry.find("detector")) {
    named->parsed([](const std::string& name) { index_of_name("detector", name, detectors); });
    return named->text();
  }
  const std::string opening = split(entry.word_or("reason"), ':')[0];
  return contains(detectors, opening) ? opening : "";
}

}  // namespace

bool Expectations::Entry::excuses(const CaseResult& result) const {
  if (!is_failure(result.status)) return status == "flaky";
  if (status != "flaky" && status != name_of(result.status)) return false;
  return std::ranges::all_of(findings_in(result), [&](const std::string& finding) {
    const std::string own = finding.substr(0, finding.find(':'));
    return detector.empty() ? own != "build" : own == detector;
  });
}

Expectations::Expectations(const fs::path& file) {
  const JsonView document = JsonView::read(file);
  if (!document.is_array()) {
    document.require_schema(1);
    document.allow_keys({"schema", "expected", "allow"});
    waivers_ = read_waivers(document);
    if (document.find("allow") && !document.find("expected")) return;
  }
  const std::vector<std::string> statuses = {"fail", "crash",  "timeout", "flaky",
                                             "skip", "slower", "missing"};
  for (const JsonView& json : (document.is_array() ? document : document["expected"]).items()) {
    json.allow_keys({"id", "device", "status", "detector", "reason"});
    const Entry entry{json["id"].text(), json.word_or("device", "*"), json["status"].text(),
                      json.word_or("reason"), detector_named_in(json)};
    if (!contains(statuses, entry.status)) json["status"].fail("expected " + join(statuses, ", "));
    if (entry.id.find_first_of("*?[") == std::string::npos) {
      exact_.emplace(entry.id, entries_.size());
    } else {
      patterns_.push_back(entries_.size());
    }
    entries_.push_back(entry);
  }
}

std::vector<const Expectations::Entry*> Expectations::matching(
    const CaseResult& result, const std::string& device_name) const {
  std::vector<const Entry*> found;
  std::vector<size_t> candidates = patterns_;
  const auto [first, last] = exact_.equal_range(result.id);
  for (auto entry = first; entry != last; ++entry) candidates.push_back(entry->second);
  std::sort(candidates.begin(), candidates.end());
  for (const size_t index : candidates) {
    const Entry& entry = entries_[index];
    const bool is_on_device = fits(entry.device, result.device) ||
                              fits(entry.device, device_name) ||
                              result.device.starts_with(entry.device + ":");
    if (is_on_device && fits(entry.id, result.id)) found.push_back(&entry);
  }
  return found;
}

void Expectations::apply(CaseResult& result, const std::string& device_name) const {
  if (entries_.empty() || (result.status != Status::pass && !is_failure(result.status))) return;
  constexpr std::array<std::string_view, 3> for_compare = {"skip", "slower", "missing"};
  for (const Entry* entry : matching(result, device_name)) {
    if (contains(for_compare, entry->status)) continue;
    result.expectation = {entry->status, entry->reason, entry->excuses(result)};
    return;
  }
}

bool Expectations::lists(const CaseResult& result, const std::string& device_name,
                         const std::string& outcome) const {
  return std::ranges::any_of(matching(result, device_name), [&](const Entry* entry) {
    return is_failure(result.status) && outcome != "missing" ? entry->excuses(result)
                                                             : entry->status == outcome;
  });
}

void Expectations::add(const CaseResult& failure) {
  const auto& known = failure.expectation;
  const bool is_known = known && known->is_met;
  entries_.push_back(
      {failure.id, failure.device, is_known ? known->status : name_of(failure.status),
       is_known ? known->reason : first_line(failure.reason),
       is_failure(failure.status) && !(is_known && known->status == "flaky") ? failure.detector()
                                                                             : ""});
}

void Expectations::write(const fs::path& file) const {
  using Json = nlohmann::ordered_json;
  Json document = {{"schema", 1}, {"expected", Json::array()}};
  for (const Entry& entry : entries_) {
    document["expected"].push_back({{"id", entry.id},
                                    {"device", entry.device},
                                    {"status", entry.status},
                                    {"reason", entry.reason}});
    if (!entry.detector.empty()) document["expected"].back()["detector"] = entry.detector;
  }
  write_file(file, document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

}  // namespace lockstep
