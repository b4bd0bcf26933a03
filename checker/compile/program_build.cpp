// Builds a whole program. Each file is compiled twice, as hipcc does it. The device half becomes a
// module, and the host half holds that module's path where it would hold the GPU's code.

#include <fmt/format.h>

#include <mutex>

#include "checker/compile/front_end.hpp"
#include "checker/compile/headers.hpp"
#include "checker/compile/options.hpp"
#include "checker/runtime/protocol.hpp"
#include "core/backend.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lockstep::checker {
namespace {

using Words = std::vector<std::string>;

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// Crashes and calls must keep their lines, and code that its own compiler forgave must still run.
constexpr const char* host_options =
    "-O1 -gline-tables-only -gdwarf-4 -fdebug-compilation-dir=. -fno-optimize-sibling-calls "
    "-fno-strict-aliasing -fno-strict-return -fno-delete-null-pointer-checks -ffunction-sections "
    "-fdata-sections -Wno-everything -fno-color-diagnostics -fno-crash-diagnostics";

/// The linker's "undefined reference to `hipX'" is a call that the checker lacks.
std::string with_missing_calls_named(const std::string& log) {
  constexpr std::string_view complaint = ": undefined reference to `";
  std::string errors;
  for (const std::string& line : split(log, '\n')) {
    const size_t at = line.find(complaint);
    if (at == std::string::npos) continue;
    std::string place = line.substr(0, at);
    if (const size_t tool = place.find("ld: "); tool != std::string::npos) place.erase(0, tool + 4);
    place = fs::path(place.substr(0, place.find(":("))).lexically_normal();
    const std::string name = split(line.substr(at + complaint.size()), '\'')[0];
    errors += name.starts_with("hip")
                  ? fmt::format("{}: error: the checker does not model {} (cuda{})\n", place, name,
                                name.substr(3))
                  : fmt::format("{}: error: undefined reference to {}\n", place, name);
  }
  return errors + log;
}

class ProgramBuild {
 public:
  ProgramBuild(const ProgramFiles& files, u64 wave_width, fs::path executable,
               const std::string& standard, std::string prefix)
      : sources_(files.sources),
        wave_width_(wave_width),
        executable_(std::move(executable)),
        tools_(Toolchain::find()),
        options_(standard + " " + files.options),
        prefix_(std::move(prefix)),
        has_cuda_files_(
            std::ranges::any_of(sources_, [](const auto& name) { return name.ends_with(".cu"); })),
        has_device_code_(sources_.size(), 0) {}

  std::vector<std::string> run() {
    for_each_chunk(
        sources_.size(), [this](u64 unit, u64) { compile(unit); }, 1);
    try {
      for_each_chunk(
          sources_.size(), [this](u64 unit, u64) { lower_alone(unit); }, 1);
    } catch (const BuildError& error) {
      if (sources_.size() == 1 || !has_text(error.what(), "error: undefined ")) throw;
      lower_together();
    }
    link();
    return notes_;
  }

 private:
  [[nodiscard]] fs::path file_of(size_t unit, const char* extension) const {
    return executable_.parent_path() / fmt::format("unit-{}.{}", unit, extension);
  }

  [[nodiscard]] Words users_options(size_t unit) const {
    return options_.for_source + Words{"-iquote", fs::path(sources_[unit]).parent_path() / "."};
  }

  void compile(size_t unit) {
    const std::string& name = sources_[unit];
    const std::string extension = lower_case(fs::path(name).extension().string());
    const std::string body =
        line_mark(1, name) + read_text_file(name, largest_kernel_source) + "\n";
    if (extension == ".c") return compile_plainly(unit, body, {"-x", "c"});
    const bool is_cuda = extension == ".cu" && !has_text(body, "hip/hip_runtime");
    // nvcc takes C++ files as they are, where hipcc takes each as HIP.
    if (has_cuda_files_ && extension != ".cu" && extension != ".hip") {
      try {
        return compile_plainly(unit, body,
                               Words{"-x", "c++", "-Wfatal-errors"} + options_.for_headers);
      } catch (const BuildError&) {
        // It needs the GPU's headers or words. If it is simply wrong, the next log says so too.
      }
    }
    const std::string source = prefix_ + (is_cuda ? "#include <cuda_runtime.h>\n" : "") + body;
    compile_device_half(unit, source);
    compile_host_half(unit, source);
  }

  void compile_plainly(size_t unit, const std::string& source, const Words& language) const {
    write_file(file_of(unit, "host"), source);
    run_tool(Words{tools_.clang} + language + split_words(host_options) + users_options(unit) +
             Words{"-c", file_of(unit, "host"), "-o", file_of(unit, "o")});
  }

  void compile_host_half(size_t unit, const std::string& source) const {
    const Words clang =
        tools_.clang_for_host(wave_width_) + split_words(host_options) + options_.for_headers;
    write_file(file_of(unit, "host"), constant_wave_width + source);
    write_file(file_of(unit, "path"), file_of(unit, "so").string() + '\0');
    const Headers headers(tools_, Language::hip, clang, true);
    run_tool(clang + users_options(unit) + headers.options() +
             Words{"-Xclang", "-fcuda-include-gpubinary", "-Xclang", file_of(unit, "path"), "-c",
                   file_of(unit, "host"), "-o", file_of(unit, "o")});
  }

  void compile_device_half(size_t unit, const std::string& source) {
    const Words clang = tools_.clang_for(Language::hip, wave_width_) + options_.for_headers;
    const Headers headers(tools_, Language::hip, clang, true);
    const std::string note =
        compile_to_bitcode(clang + users_options(unit) + headers.options(), Language::hip, source,
                           file_of(unit, "device"), file_of(unit, "bc"));
    has_device_code_[unit] = 1;
    const std::lock_guard lock(mutex_);
    if (!note.empty()) notes_.push_back(note);
  }

  void lower_alone(size_t unit) const {
    if (has_device_code_[unit] != 0)
      tools_.make_module(Language::hip, wave_width_, {file_of(unit, "bc")}, file_of(unit, "so"));
  }

  /// Device code that uses another file's is linked as one, as -fgpu-rdc would have it.
  void lower_together() const {
    std::vector<fs::path> bitcode;
    for (size_t unit = 0; unit < sources_.size(); ++unit) {
      if (has_device_code_[unit] != 0) bitcode.push_back(file_of(unit, "bc"));
    }
    const fs::path module = executable_.parent_path() / "unit-all.so";
    tools_.make_module(Language::hip, wave_width_, bitcode, module);
    for (size_t unit = 0; unit < sources_.size(); ++unit) {
      fs::remove(file_of(unit, "so"));
      fs::create_symlink(module, file_of(unit, "so"));
    }
  }

  void link() const {
    // Fixed addresses make a stack's lines easy to find, and a call in dead code needs no model.
    Words words = {tools_.clang, "--driver-mode=g++", "-no-pie", "-Wl,--gc-sections", "-pthread",
                   "-o",         executable_};
    for (size_t unit = 0; unit < sources_.size(); ++unit) words.push_back(file_of(unit, "o"));
    words.push_back(module_directory() / "lockstep-sim.so");
    try {
      run_tool(words + options_.for_linker);
    } catch (const BuildError& error) {
      throw BuildError(with_missing_calls_named(error.what()));
    }
  }

  const Words& sources_;
  u64 wave_width_;
  fs::path executable_;
  Toolchain tools_;
  Options options_;
  std::string prefix_;  ///< of each HIP source
  bool has_cuda_files_;
  std::vector<u8> has_device_code_;
  std::mutex mutex_;
  std::vector<std::string> notes_;
};

}  // namespace
}  // namespace lockstep::checker

void lockstep_build_program(const lockstep::checker::ProgramFiles& files, lockstep::u64 wave_width,
                            const lockstep::fs::path& executable, std::vector<std::string>& notes) {
  using namespace lockstep;
  // C++17 is hipcc's and nvcc's standard, and C++20 takes names that older code uses, such as lerp.
  std::string standard = "-std=gnu++17";
  std::string prefix;
  for (std::string log;;) {
    try {
      notes = checker::ProgramBuild(files, wave_width, executable, standard, prefix).run();
      return;
    } catch (const BuildError& error) {
      if (standard.ends_with("17")) log = error.what();
      const bool may_be_newer = !has_text(files.options, "-std=") && has_text(log, " generated") &&
                                !has_text(log, "file not found");
      if (prefix.empty() && checker::needs_plain_vectors(error.what())) {
        prefix = checker::plain_vectors;
      } else if (standard.ends_with("17") && may_be_newer) {
        standard = "-std=gnu++20";
      } else {
        throw BuildError(log);
      }
    }
  }
}
