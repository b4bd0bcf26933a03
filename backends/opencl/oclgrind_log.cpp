#include "backends/opencl/oclgrind_log.hpp"

#include <fmt/core.h>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace lockstep::opencl {
namespace {

const char* detector_for(const std::string& headline) {
  if (has_text(headline, "data race")) return "race";
  if (has_text(headline, "divergence")) return "divergence";
  if (has_text(headline, "ninitialized")) return "uninitialised";
  if (has_text(headline, "FATAL")) return "crash";
  return "guard";
}

/// Every "file:line" of a report, whose own form is "At line 7 (column 3) of file:".
std::vector<std::string> source_lines(std::string_view report) {
  std::vector<std::string> places;
  for (const auto& line : split(report, '\n')) {
    const auto words = split_words(line);
    if (words.size() < 5 || words[0] != "At" || words[1] != "line") continue;
    const std::string file = fs::path(words.back()).filename();
    places.push_back(file + (file.ends_with(':') ? "" : ":") + words[2]);
  }
  return places;
}

}  // namespace

OclgrindLog::OclgrindLog() : path_(environment("OCLGRIND_LOG")) {
  if (path_.empty()) {
    throw DeviceError("Oclgrind has no log for Lockstep to read; use -d opencl:oclgrind");
  }
}

void OclgrindLog::throw_findings() {
  if (fs::file_size(path_) <= seen_bytes_) return;
  const std::string log = read_file(path_);
  std::string_view report = trim(std::string_view(log).substr(seen_bytes_));
  seen_bytes_ = log.size();
  if (report.empty()) return;
  // A report's later lines are indented or blank, so the next one starts in the first column.
  for (size_t at = report.find('\n'); at != std::string_view::npos; at = report.find('\n', at + 1)) {
    if (at + 1 < report.size() && report[at + 1] != '\t' && report[at + 1] != '\n' &&
        !has_text(report.substr(0, at), "FATAL")) {
      report = trim(report.substr(0, at));
      break;
    }
  }
  const std::string headline = first_line(report);
  const auto places = source_lines(report);
  throw Finding(detector_for(headline),
                fmt::format("{}{}{}\nOclgrind: {}", headline.substr(0, headline.find(" address 0x")),
                            places.empty() ? "" : " at ", join(places, " and "), report));
}

}  // namespace lockstep::opencl
