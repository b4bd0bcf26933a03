// Every planted fault must be caught, by the right detector, where its original passes. With
// LOCKSTEP_UNAIDED=1 the runs get no hint but the device, which takes much longer.

#include "tests/runner/planted_faults.hpp"

#include <set>

#include "support/text.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

class Planted : public Workspace, public testing::WithParamInterface<size_t> {
 protected:
  /// Returns the arguments that check it.
  std::string install(const Original& original, const std::string& source) {
    const fs::path name = fs::path(original.source).filename();
    write(name, source);
    if (original.description.empty()) return "run --no-time --kernel " + name.string();
    std::string description = read_file(source_path(original.description));
    const std::string opencl_name = name.stem().string() + ".cl";
    if (has_text(description, opencl_name)) description = replaced(description, opencl_name, name);
    write("kernel.json", description);
    return "run --no-time --kernel kernel.json";
  }
};

TEST_P(Planted, IsCaught) {
  const PlantedFault& fault = planted_faults().at(GetParam());
  const Original& original = *fault.original;
  if (has_text(fault.arguments, "--sanitize") && !has_optional_program("oclgrind")) return;
  std::string source = read_file(source_path(original.source));
  std::string hints = " " + (fault.arguments.empty() ? original.arguments : fault.arguments);
  static std::set<std::string> originals_passed;
  if (originals_passed.insert(original.source + hints).second)
    lockstep(install(original, source) + hints);

  if (environment("LOCKSTEP_UNAIDED") == "1" && !has_text(hints, "n=2^24")) {
    hints = " --timeout 5 -d " + split_words(hints).at(1);
  }
  for (const auto& [from, to] : fault.edits) source = replaced(source, from, to);
  const std::string output = lockstep(install(original, source) + hints, 1);
  std::set<std::string> detectors;
  for (const FailureGroup& group : report().head.failures)
    detectors.insert(group.smallest.detector());
  EXPECT_THAT(detectors, testing::Contains(fault.detector)) << output;
  EXPECT_THAT(detectors, Not(testing::Contains("build"))) << output;
}

INSTANTIATE_TEST_SUITE_P(Fault, Planted, testing::Range(size_t{0}, planted_faults().size()),
                         [](const auto& fault) { return planted_faults().at(fault.param).name; });

}  // namespace
}  // namespace lockstep
