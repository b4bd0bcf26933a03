#include <fmt/core.h>

#include "cli/commands.hpp"
#include "reports/json_reader.hpp"
#include "reports/side_by_side.hpp"

namespace lockstep {

int compare_command(const std::string& report, const std::string& axis) {
  const SideBySide comparison = compare_sides(read_report(report), axis);
  fmt::print("{}", comparison.text);
  return comparison.disagreements > 0 ? some_failed : all_passed;
}

}  // namespace lockstep
