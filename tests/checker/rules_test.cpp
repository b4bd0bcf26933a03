// Runs each file under rules/. A file has two kernels, `right` and `wrong`, which take two buffers
// of 256 zeros. Its opening comment gives the launch and what is to be found:
//
//   // device: hip:sim32
//   // groups: 2
//   // group size: 1
//   // kind: race            of the wrong kernel's finding
//   // says: no atomic       optional: a regular expression that the finding's text holds
//   // note: first guess     optional: the text of a note that the right kernel gets
//
// The finding must quote exactly the lines that end in "// finding".

#include <gmock/gmock.h>

#include "support/text.hpp"
#include "tests/checker/snippet.hpp"

namespace lockstep {
namespace {

const fs::path rules_folder = fs::path(LOCKSTEP_SOURCE_DIR) / "tests/checker/rules";

struct Rule {
  explicit Rule(const fs::path& file) : text(read_file(file)) {
    u32 number = 0;
    for (const std::string& line : split(text, '\n')) {
      ++number;
      if (line.ends_with("// finding")) lines.insert(number);
      if (const size_t colon = line.find(": ");
          line.starts_with("// ") && colon != std::string::npos)
        settings[line.substr(3, colon - 3)] = line.substr(colon + 2);
    }
  }

  std::string text;
  std::map<std::string, std::string> settings;
  std::set<u32> lines;
};

std::vector<std::string> rule_files() {
  std::vector<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(rules_folder)) {
    if (entry.is_regular_file()) names.push_back(entry.path().lexically_relative(rules_folder));
  }
  std::ranges::sort(names);
  return names;
}

class CheckerRule : public testing::TestWithParam<std::string> {};

TEST_P(CheckerRule, HoldsUnderEverySchedule) {
  Rule rule(rules_folder / GetParam());
  CheckedSource source(checker_named(rule.settings.at("device")), rules_folder / GetParam());
  constexpr u64 shared_bytes = 64;
  const Launch shape = {{std::stoul(rule.settings.at("groups"))},
                        {std::stoul(rule.settings.at("group size"))},
                        false,
                        shared_bytes};
  std::vector<KernelArg> more;
  if (has_text(rule.text, "local int* s)")) more.push_back(KernelArg::local_memory(shared_bytes));
  const Finding::Kind kind = parse_finding_kind(rule.settings.at("kind"));

  for (u64 seed = 0; seed < (kind == Finding::Kind::endless_loop ? 1 : 8); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const auto false_alarm = source.run("right", shape, more, seed);
    ASSERT_FALSE(false_alarm) << false_alarm.value_or(Finding{}).text();
    ASSERT_THAT(source.notes, testing::HasSubstr(rule.settings["note"]));
    ASSERT_EQ(source.notes.empty(), rule.settings["note"].empty()) << source.notes;

    const Finding found = source.run("wrong", shape, more, seed)
                              .value_or(Finding{Finding::Kind::error, "nothing was found"});
    std::set<u32> quoted;
    for (const Location& location : found.locations) quoted.insert(location.line);
    ASSERT_EQ(name_of(found.kind), name_of(kind)) << found.text();
    ASSERT_EQ(quoted, rule.lines) << found.text();
    ASSERT_THAT(found.text(), testing::ContainsRegex(".*" + rule.settings["says"]));
  }
}

INSTANTIATE_TEST_SUITE_P(Each, CheckerRule, testing::ValuesIn(rule_files()), [](const auto& file) {
  return join(split(fs::path(file.param).replace_extension().string(), '/'), "_");
});

}  // namespace
}  // namespace lockstep
