// A libFuzzer target for every reader of users' files. Each must give a result or a UsageError.
// scripts/fuzz builds and runs it. The input's first byte chooses the reader.

#include "formats/array_file.hpp"
#include "reports/compare/regression_text.hpp"
#include "reports/formats/json_reader.hpp"
#include "reports/formats/writers.hpp"
#include "suites/profile.hpp"
#include "support/files.hpp"

namespace lockstep {
namespace {

void read_and_use_report(const fs::path& file) {
  const Report report = read_report(file);
  static_cast<void>(comparison_text(compare_reports(report, report, 0.05)));
  for (const auto format : report_formats) write_report(report, format, "/dev/null");
}

void read_as(char reader, std::string_view bytes) {
  static const TemporaryDirectory folder;
  const fs::path file = folder.path() / (reader == 'n' ? "input.npy" : "input.csv");
  write_file(file, bytes);
  if (reader == 'r') read_and_use_report(file);
  if (reader == 's') parse_profile(JsonView::read(file));
  if (reader == 'n' || reader == 't') static_cast<void>(ArrayFile(file).load({"0"}, std::nullopt));
  if (reader == 'c') static_cast<void>(ArrayFile(file).load({"b"}, ElementType::f16));
}

}  // namespace
}  // namespace lockstep

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t count) {
  try {
    if (count > 0) lockstep::read_as(bytes[0], {bytes + 1, count - 1});
    return 0;
  } catch (const lockstep::UsageError&) {
    return 0;
  }
}
