#include "checker/compile/front_end.hpp"

#include <fmt/format.h>

#include "checker/program/vendors_files.hpp"
#include "core/compiler_log.hpp"
#include "core/errors.hpp"
#include "support/text.hpp"

namespace lockstep::checker {
namespace {

/// "file:line" of the log's first error, unless that is in a vendor's header.
std::string users_first_error(const std::string& log) {
  const auto errors = error_locations(log);
  return errors.empty() || is_vendors_file(errors[0].file) ? "" : errors[0].brief();
}

/// HIP's headers bring in the C library, which run-time compilers do not have. So a kernel named
/// `select` is right, and clashes only here. These macros move such names of the source aside.
std::string renames_for(const std::string& log) {
  std::string macros;
  for (const std::string& line : split(log, '\n')) {
    const auto place = split(line, ':');
    if (!line.starts_with("/usr/include/") || !has_text(line, ": note: previous ") ||
        is_vendors_file(place[0]))
      continue;
    const std::string declaration = split(read_file(place[0]), '\n').at(std::stoul(place[1]) - 1);
    std::string name = declaration.substr(std::stoul(place[2]) - 1);
    name = name.substr(0, name.find_first_of(" \t(;,[)"));
    macros += fmt::format("#define {0} {1}{0}\n", name, renamed_prefix);
  }
  return macros;
}

}  // namespace

bool needs_plain_vectors(std::string_view log) {
  return has_text(log, "HIP_vector_type") && has_text(log, "use of overloaded operator") &&
         has_text(log, "is ambiguous");
}

std::string compile_to_bitcode(std::vector<std::string> clang, Language language,
                               const std::string& source, const fs::path& source_file,
                               const fs::path& bitcode) {
  clang.insert(clang.end(), {"-emit-llvm", "-c", source_file, "-o", bitcode});
  std::ranges::copy(listing_files_in(fs::path(bitcode).replace_extension(".d")),
                    std::back_inserter(clang));
  const bool is_hip = language == Language::hip;
  bool has_constant_width = false;
  std::string renames;
  std::string note;
  for (;;) {
    const char* width =
        has_constant_width ? constant_wave_width : "extern \"C\" __device__ const int warpSize;\n";
    write_disposable_file(source_file,
                          is_hip ? fmt::format("{}{}{}", width, renames, source) : source);
    try {
      run_clang(clang, bitcode);
      return note;
    } catch (const BuildError& error) {
      if (!is_hip) throw;
      if (renames.empty()) {
        renames = renames_for(error.what());
        if (!renames.empty()) continue;
      }
      // A template that needs the width may fail with an error that does not name it.
      if (std::exchange(has_constant_width, true)) throw;
      note = users_first_error(error.what());
      if (!note.empty())
        note += ": this needs warpSize to be a constant, which it is not in CUDA or from ROCm 7 on";
    }
  }
}

}  // namespace lockstep::checker
