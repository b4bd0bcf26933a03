#include <fmt/format.h>

#include "cli/commands.hpp"
#include "reports/formats/escape.hpp"
#include "reports/formats/json_reader.hpp"
#include "reports/formats/writers.hpp"
#include "reports/merge.hpp"
#include "support/text.hpp"

namespace lockstep {

int report_command(const std::vector<std::string>& paths, const std::string& format,
                   const std::string& output) {
  index_of_name("format", format, report_formats);
  std::vector<NamedReport> parts;
  for (const auto& path : paths) {
    std::error_code absent;
    if (fs::equivalent(output, report_file(path), absent))
      throw UsageError("--output would overwrite " + path);
    parts.push_back({path, read_report(path)});
  }
  const Merged merged = merge_reports(std::move(parts));
  if (output.empty()) {
    const TemporaryDirectory folder;
    write_report(merged.report, format, folder.path() / "report");
    fmt::print("{}", read_file(folder.path() / "report"));
  } else {
    write_report(merged.report, format, output);
  }
  for (const auto& gap : merged.gaps) fmt::print(stderr, "lockstep: {}\n", plain_text(gap));
  return merged.gaps.empty() ? all_passed : some_failed;
}

}  // namespace lockstep
