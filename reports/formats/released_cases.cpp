#include "reports/formats/released_cases.hpp"

#include "core/compiler_log.hpp"
#include "reports/verdict.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

Finding finding_in(std::string_view prose) {
  const std::string detector(prose.substr(0, prose.find(':')));
  if (!is_detector(detector)) return {Finding::Kind::error, std::string(prose)};
  Finding found{kind_of_detector(detector),
                std::string(trim(prose.substr(std::min(prose.size(), detector.size() + 1))))};
  if (found.kind == Finding::Kind::source_error) {
    found.locations = error_locations(found.message);
    found.locations.resize(std::min<size_t>(found.locations.size(), 1));
    return found;
  }
  // The checker quotes each line below the headline, and Oclgrind's headline names them.
  const auto lines = split(found.message, '\n');
  for (size_t index = 1; index < lines.size(); ++index) {
    if (auto place = leading_location(lines[index])) found.locations.push_back(std::move(*place));
  }
  if (!found.locations.empty()) return found;
  for (const std::string& word : split_words(lines[0])) {
    if (auto place = leading_location(word); place && has_text(place->file, "."))
      found.locations.push_back(std::move(*place));
  }
  return found;
}

void read_replay(CaseResult& result) {
  const bool is_program = result.suite == "check";
  if (!is_program && !has_text(result.replay, " --kernel ")) return;
  std::vector<std::string> words;
  try {
    words = split_shell_words(result.replay);
  } catch (const UsageError&) {
    return;  // The report is still good without its file's name.
  }
  if (const auto flag = std::ranges::find(words, is_program ? "check" : "--kernel");
      words.end() - flag > 1)
    result.source = flag[1];
  if (const auto rule = std::ranges::find(words, "--");
      is_program && words.end() - rule > 1 && result.axis("args").empty()) {
    result.axes.emplace_back("args", shell_line({rule + 1, words.end()}));
    result.id += "/args=" + result.axes.back().second;
  }
}

}  // namespace

void upgrade_released_case(CaseResult& result) {
  read_replay(result);
  if (result.status == Status::skip) {
    result.limit = result.reason.substr(0, result.reason.find(':'));
    if (result.suite == "check") result.unchecked = first_line(result.reason);
  }
  if (!is_failure(result.status)) return;
  std::string_view rest =
      std::string_view(result.reason).substr(0, result.reason.find(before_output));
  for (size_t end = 0; end != std::string_view::npos;) {
    end = rest.find(between_findings);
    result.findings.push_back(finding_in(rest.substr(0, end)));
    if (end != std::string_view::npos) rest.remove_prefix(end + between_findings.size());
  }
}

}  // namespace lockstep
