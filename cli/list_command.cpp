#include <fmt/format.h>

#include "cli/commands.hpp"
#include "reports/terminal/text_table.hpp"
#include "runner/providers/kernel_description.hpp"
#include "suites/suite_jobs.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

std::string starter_for(const std::string& suite_name, const std::string& language_name) {
  constexpr std::array<std::string_view, 2> names = {"opencl", "hip"};
  const auto language = static_cast<Language>(1 + index_of_name("template", language_name, names));
  std::vector<std::string> offered;
  for (const Suite* suite : built_in_suites()) {
    if (!kernel_support(*suite).starter(language).empty()) offered.push_back(suite->name());
  }
  std::string starter =
      suite_name.empty() ? "" : kernel_support(find_suite(suite_name)).starter(language);
  if (starter.empty()) {
    throw UsageError("--template needs a suite of one launch: " + join(offered, ", ") +
                     ". Kernels for the others are described in JSON; see docs/your-kernel.md");
  }
  return starter;
}

}  // namespace

int list_command(const std::string& suite_name, const std::string& template_language) {
  if (!template_language.empty()) {
    fmt::print("{}", starter_for(suite_name, template_language));
  } else if (suite_name.empty()) {
    TextTable table({"suite", "computes"});
    for (const Suite* suite : built_in_suites()) table.add({suite->name(), suite->summary()});
    fmt::print("{}\n`lockstep list SUITE` shows its axes.\n", table.text());
  } else {
    const fs::path file = suite_name;
    const Suite& suite =
        lower_case(suite_name).ends_with(".json") ? suite_of_file(file) : find_suite(suite_name);
    fmt::print("{}: {}\n\n", suite.name(), suite.summary());
    for (const Axis& axis : suite.axes()) {
      fmt::print("{:<10} {}\n{:<10} ({})\n", axis.name, axis.describe_values(), "", axis.help);
    }
  }
  return all_passed;
}

}  // namespace lockstep
