// SARIF 2.1.0, from which a code host shows each finding on its source line.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "reports/failure_groups.hpp"
#include "reports/findings.hpp"
#include "reports/formats/writers.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

using Sarif = nlohmann::ordered_json;

/// Hosts want a path from the repository's root, which is taken to be the current folder.
std::string uri_of(const fs::path& file) {
  const fs::path relative =
      fs::absolute(file).lexically_normal().lexically_relative(fs::current_path());
  const bool is_outside = relative.empty() || *relative.begin() == "..";
  std::string uri = is_outside ? "file://" : "";
  for (const char letter :
       (is_outside ? fs::absolute(file).lexically_normal() : relative).string()) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain =
        (byte < 0x80 && std::isalnum(byte) != 0) || has_text("/-._~", {&letter, 1});
    uri += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

Sarif location_of(const fs::path& file, std::uint64_t line, const std::string& caption) {
  return {{"physicalLocation",
           {{"artifactLocation", {{"uri", uri_of(file)}}}, {"region", {{"startLine", line}}}}},
          {"message", {{"text", caption}}}};
}

/// From the lines that read "FILE:LINE: text" or "FILE:LINE:COLUMN: text", as a compiler's do.
std::vector<Sarif> locations_in(const std::string& finding) {
  const bool is_log = finding.starts_with("build: ");
  const auto lines = split(is_log ? finding.substr(finding.find(' ') + 1) : finding, '\n');
  std::vector<Sarif> locations;
  for (const std::string& line : std::span(lines).subspan(is_log ? 0 : 1)) {
    const size_t end = line.find(": ");
    const auto parts = split(line.substr(0, end), ':');
    const auto is_number = [](const std::string& part) {
      return is_digits(part) && part.size() < 10 && part[0] != '0';
    };
    if (end == std::string::npos || line.starts_with(' ') || line.starts_with("In file included") ||
        parts.size() < 2 || !is_number(parts[1]))
      continue;
    const Sarif location = location_of(parts[0], std::stoull(parts[1]), line.substr(end + 2));
    if (!contains(locations, location)) locations.push_back(location);
  }
  return locations;
}

/// For a finding with no line: the file that the case was given.
std::vector<Sarif> subject_of(const CaseResult& result) {
  const auto words = split_words(result.replay);
  const auto flag = std::ranges::find(words, result.suite == "check" ? "check" : "--kernel");
  if (words.end() - flag < 2 || flag[1].starts_with('\'')) return {};
  return {location_of(flag[1], 1, result.id)};
}

class SarifLog {
 public:
  /// A finding that several cases or devices share is one result.
  void add(const CaseResult& result, const std::string& finding) {
    CaseResult alone = result;
    alone.reason = finding;
    auto locations = locations_in(finding);
    if (locations.empty()) locations = subject_of(result);
    std::set<std::string> places;
    for (const Sarif& location : locations) places.insert(location["physicalLocation"].dump());
    std::string key = result.suite + " " + result.axis("impl") + " " + cause_of(alone);
    for (const std::string& place : places) key += place;
    const auto [entry, is_new] = positions_.try_emplace(key, results_.size());
    if (is_new) results_.push_back(result_for(alone, locations));
    Sarif& devices = results_[entry->second]["properties"]["devices"];
    if (!contains(devices, result.device)) devices.push_back(result.device);
  }

  [[nodiscard]] Sarif whole(const ReportHead& head) const {
    Sarif rules = Sarif::array();
    for (const std::string& rule : rules_)
      rules.push_back({{"id", rule}, {"shortDescription", {{"text", "Lockstep: " + rule}}}});
    const Sarif run = {
        {"tool",
         {{"driver", {{"name", "Lockstep"}, {"version", head.run.version}, {"rules", rules}}}}},
        {"invocations", Sarif::array({{{"executionSuccessful", head.run.is_complete}}})},
        {"results", results_}};
    return {{"version", "2.1.0"}, {"runs", Sarif::array({run})}};
  }

 private:
  Sarif result_for(const CaseResult& failure, const std::vector<Sarif>& locations) {
    const bool has_passed = failure.status == Status::pass;
    const std::string rule = has_passed ? "unexpected-pass" : failure.detector();
    rules_.insert(rule);
    std::string text;
    // Brackets would make a link.
    for (const char letter :
         fmt::format("{}\n{} on {}\nreplay: {}", has_passed ? cause_of(failure) : failure.reason,
                     failure.id, failure.device, failure.replay))
      text += has_text("[]", {&letter, 1}) ? std::string{'\\', letter} : std::string{letter};
    Sarif entry = {{"ruleId", rule},
                   {"level", "error"},
                   {"message", {{"text", text}}},
                   {"properties", {{"devices", Sarif::array()}}}};
    constexpr size_t most_locations = 20;
    for (size_t index = 0; index < std::min(locations.size(), most_locations); ++index)
      entry[index == 0 ? "locations" : "relatedLocations"].push_back(locations[index]);
    return entry;
  }

  std::vector<Sarif> results_;
  std::map<std::string, size_t> positions_;
  std::set<std::string> rules_;
};

}  // namespace

void write_sarif(const Report& report, const fs::path& path) {
  SarifLog log;
  for (const CaseResult& result : report.cases) {
    if (!result.fails_the_run()) continue;
    for (const std::string& finding : findings_in(result)) log.add(result, finding);
  }
  write_file(path,
             log.whole(report.head).dump(2, ' ', false, Sarif::error_handler_t::replace) + "\n");
}

}  // namespace lockstep
