#include "reports/findings.hpp"

#include "support/text.hpp"

namespace lockstep {

std::vector<std::string> findings_in(const CaseResult& result) {
  std::string_view rest =
      std::string_view(result.reason).substr(0, result.reason.find(before_output));
  std::vector<std::string> findings;
  for (;;) {
    const size_t end = rest.find(between_findings);
    findings.emplace_back(rest.substr(0, end));
    if (end == std::string_view::npos) return findings;
    rest.remove_prefix(end + between_findings.size());
  }
}

std::string from_first_error(std::string_view log) {
  const size_t error = log.find("error");
  const size_t start = error == std::string_view::npos ? 0 : log.rfind('\n', error) + 1;
  const std::string earlier(trim(log.substr(0, start)));
  return std::string(trim(log.substr(start))) +
         (earlier.empty() ? "" : "\nBefore that, it said:\n" + earlier);
}

}  // namespace lockstep
