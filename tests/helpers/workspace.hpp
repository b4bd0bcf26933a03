#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "reports/report.hpp"
#include "support/process.hpp"

namespace lockstep {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

/// A file of the project, such as "examples/my_wg_reduce.cl".
fs::path source_path(const std::string& name);
/// `text` with `from` replaced everywhere. Fails the test if it is not there.
std::string replaced(std::string text, const std::string& from, const std::string& to);

/// Whether a program that not every system offers is here. If not, the test counts as skipped from
/// here on, or as failed under LOCKSTEP_TEST_EVERYTHING=1.
bool has_optional_program(const std::string& name);

/// A test that runs the real program, in a folder of its own.
class Workspace : public testing::Test {
 protected:
  [[nodiscard]] fs::path path(const std::string& name) const { return folder_.path() / name; }
  void write(const std::string& name, std::string_view text) const { write_file(path(name), text); }
  /// Copies a file of the project here, and returns its bare name.
  std::string copy(const std::string& name) const;

  /// A shell command, in which `lockstep` is the program under test.
  [[nodiscard]] Command command(const std::string& line) const;
  [[nodiscard]] CommandResult shell(const std::string& line) const {
    return run_command(command(line));
  }
  /// Runs `lockstep ARGUMENTS`, expects this exit status, and returns what it printed.
  std::string lockstep(const std::string& arguments, int status = 0) const;
  [[nodiscard]] Report report(const std::string& folder = "results") const;

 private:
  TemporaryDirectory folder_;
};

size_t count_status(const Report& report, Status status);

}  // namespace lockstep
