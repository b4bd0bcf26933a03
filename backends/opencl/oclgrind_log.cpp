#include "backends/opencl/oclgrind_log.hpp"

#include <array>
#include <fstream>

#include "core/errors.hpp"
#include "core/finding.hpp"
#include "support/text.hpp"

namespace lockstep::opencl {
namespace {

/// Causes before their effects: a race or a stray read often shows as an uninitialised value too.
constexpr std::array<std::pair<const char*, Finding::Kind>, 5> detectors = {
    {{"FATAL", Finding::Kind::crash},
     {"divergence", Finding::Kind::divergence},
     {"Invalid", Finding::Kind::guard},
     {"data race", Finding::Kind::race},
     {"ninitialized", Finding::Kind::uninitialised}}};

size_t rank_of(std::string_view report) {
  const std::string headline = first_line(report);
  size_t rank = 0;
  while (rank < detectors.size() && !has_text(headline, detectors.at(rank).first)) ++rank;
  return rank;
}

/// A report's later lines are indented or blank, so the next one starts in the first column.
std::string_view gravest_report(std::string_view log) {
  std::string_view gravest;
  while (!log.empty()) {
    if (rank_of(log) == 0) return log.substr(0, log.find("\n\n"));
    size_t end = log.find('\n');
    while (end < log.size() - 1 && (log[end + 1] == '\t' || log[end + 1] == '\n')) {
      end = log.find('\n', end + 1);
    }
    if (gravest.empty() || rank_of(log) < rank_of(gravest)) gravest = log.substr(0, end);
    log = trim(log.substr(std::min(end, log.size())));
  }
  return trim(gravest);
}

/// Without the quoted source lines, which ignore `#line` and so are the wrong ones.
std::string without_quotes(std::string_view report) {
  auto lines = split(report, '\n');
  std::erase_if(lines,
                [](const auto& line) { return line.starts_with("\t  ") || trim(line).empty(); });
  return join(lines, "\n");
}

/// Oclgrind's form is "At line 7 (column 3) of file:".
std::vector<Location> source_lines(std::string_view report) {
  std::vector<Location> places;
  for (const auto& line : split(report, '\n')) {
    const auto words = split_words(line);
    if (words.size() < 5 || words[0] != "At" || words[1] != "line" || !is_digits(words[2]))
      continue;
    std::string file = line.substr(line.find(" of ") + 4);
    if (file.ends_with(':')) file.pop_back();
    places.push_back({file, static_cast<std::uint32_t>(std::stoul(words[2]))});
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
  const std::uintmax_t size = fs::file_size(path_);
  if (size <= seen_bytes_) return;
  constexpr std::uintmax_t most_read = 16 << 20;
  std::string log(std::min(size - seen_bytes_, most_read), '\0');
  std::ifstream(path_)
      .seekg(static_cast<std::streamoff>(std::exchange(seen_bytes_, size)))
      .read(log.data(), std::ssize(log));
  const std::string_view report = gravest_report(trim(log));
  if (report.empty()) return;
  const std::string headline = first_line(report);
  Finding found{rank_of(report) < detectors.size() ? detectors.at(rank_of(report)).second
                                                   : Finding::Kind::guard,
                headline.substr(0, headline.find(" address 0x")), source_lines(report)};
  const char* link = " at ";
  for (const Location& place : found.locations)
    found.message += std::exchange(link, " and ") + place.brief();
  found.context = "Oclgrind: " + without_quotes(report);
  throw FindingError(found);
}

}  // namespace lockstep::opencl
