#include "tests/helpers/workspace.hpp"

#include "core/backend.hpp"
#include "reports/formats/json_reader.hpp"
#include "support/text.hpp"

namespace lockstep {

fs::path source_path(const std::string& name) { return fs::path(LOCKSTEP_SOURCE_DIR) / name; }

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  EXPECT_THAT(text, HasSubstr(from));
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

bool has_optional_program(const std::string& name) {
  if (find_program(name)) return true;
  [&] {
    if (environment("LOCKSTEP_TEST_EVERYTHING") == "1") FAIL() << name << " is not installed";
    GTEST_SKIP() << testing::UnitTest::GetInstance()->current_test_info()->name() << " needs "
                 << name << ", which is not installed";
  }();
  return false;
}

std::string Workspace::copy(const std::string& name) const {
  std::string bare = fs::path(name).filename();
  write(bare, read_file(source_path(name)));
  return bare;
}

Command Workspace::command(const std::string& line) const {
  return {{"sh", "-c", "cd " + shell_word(folder_.path().string()) + " && " + line},
          {"PATH=" + module_directory().string() + ":" + environment("PATH")}};
}

std::string Workspace::lockstep(const std::string& arguments, int status) const {
  const CommandResult result = shell("lockstep " + arguments);
  EXPECT_EQ(result.status, status) << "lockstep " << arguments << "\n" << result.output;
  return result.output;
}

Report Workspace::report(const std::string& folder) const { return read_report(path(folder)); }

size_t count_status(const Report& report, Status status) {
  return static_cast<size_t>(std::count_if(report.cases.begin(), report.cases.end(),
                                           [&](const auto& one) { return one.status == status; }));
}

}  // namespace lockstep
