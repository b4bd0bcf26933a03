#include "runner/failures/draft_expectations.hpp"

#include <nlohmann/json.hpp>

#include "runner/failures/expectations.hpp"
#include "support/json_parser.hpp"
#include "support/json_view.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lockstep {
namespace {

using ExpectJson = nlohmann::ordered_json;

/// A drafted entry's reason is its finding's headline. People write their own.
bool is_drafted(const ExpectJson& entry) {
  const ExpectJson reason = entry.value("reason", ExpectJson());
  const std::string text = reason.is_string() ? reason.get<std::string>() : "";
  return is_detector(text.substr(0, text.find(": ")));
}

}  // namespace

ExpectationsDraft::ExpectationsDraft(fs::path file, const fs::path& expect,
                                     const fs::path& output_folder)
    : file_(std::move(file)),
      kept_(std::make_shared<ExpectJson>(
          ExpectJson{{"schema", 1}, {"expected", ExpectJson::array()}})) {
  std::error_code absent;
  const std::string refusal = "--write-expect would overwrite " + file_.string();
  if (fs::is_directory(file_, absent)) throw UsageError(refusal + ", which is a folder");
  if (fs::weakly_canonical(fs::absolute(file_)) ==
      fs::weakly_canonical(fs::absolute(output_folder) / "report.json"))
    throw UsageError(refusal + ", which is the run's report");
  if (!descriptor_named(file_) && fs::is_regular_file(file_, absent) && fs::file_size(file_) > 0) {
    try {
      keep_contents_of(file_);
    } catch (const UsageError& error) {
      throw UsageError(refusal + ", which is no expect file: " + error.what());
    }
    if (!ExpectJson::accept(read_text_file(file_)))
      throw UsageError(refusal + " and lose its comments; name another file, and merge the two");
  }
  if (fs::is_regular_file(expect, absent)) keep_contents_of(expect);
}

void ExpectationsDraft::keep_contents_of(const fs::path& file) {
  static_cast<void>(Expectations(file));
  ExpectJson old = parse_json(read_text_file(file), file, {JsonView::deepest_nesting});
  if (old.is_array()) old = {{"expected", old}};
  ExpectJson all = *kept_;
  for (const char* list : {"expected", "allow"}) {
    std::set<std::string> present;
    for (const ExpectJson& entry : all.value(list, ExpectJson())) present.insert(entry.dump());
    for (const ExpectJson& entry : old.value(list, ExpectJson())) {
      if (present.insert(entry.dump()).second) all[list].push_back(entry);
    }
  }
  kept_ = std::make_shared<ExpectJson>(std::move(all));
}

void ExpectationsDraft::add(const CaseResult& result) {
  if (result.expectation && result.expectation->is_met) return;
  renewed_.emplace(result.id, result.device);
  if (is_failure(result.status)) failures_.push_back(result);
}

void ExpectationsDraft::write() const {
  ExpectJson document = *kept_;
  // The new entries go first, since the first that matches a case decides.
  ExpectJson entries = ExpectJson::array();
  for (const CaseResult& failure : failures_) {
    for (const Finding& finding : failure.findings) {
      entries.push_back({{"id", failure.id},
                         {"device", failure.device},
                         {"status", name_of(failure.status)},
                         {"reason", first_line(finding.text())},
                         {"detector", finding.detector()}});
    }
  }
  for (const ExpectJson& entry : document["expected"]) {
    const ExpectJson device = entry.value("device", ExpectJson());
    const bool is_renewed = device.is_string() && renewed_.contains({entry["id"], device});
    if (!is_renewed || !is_drafted(entry)) entries.push_back(entry);
  }
  document["expected"] = std::move(entries);
  write_file(file_, document.dump(2, ' ', false, ExpectJson::error_handler_t::replace) + "\n");
}

}  // namespace lockstep
