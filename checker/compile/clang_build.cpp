#include "checker/compile/clang_build.hpp"

#include <fmt/format.h>

#include <future>

#include "checker/compile/device_code.hpp"
#include "checker/compile/front_end.hpp"
#include "checker/compile/headers.hpp"
#include "core/backend.hpp"
#include "core/builtin_sources.hpp"
#include "core/compiler_log.hpp"
#include "support/hash.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lockstep::checker {
namespace {

/// Crashes and calls must keep their lines, and code that its own compiler forgave must still run.
constexpr const char* host_options =
    "-O1 -gline-tables-only -gdwarf-4 -fdebug-compilation-dir=. -fno-optimize-sibling-calls "
    "-mllvm -enable-tail-merge=false -mllvm -simplifycfg-sink-common=false "
    "-fno-strict-aliasing -fno-strict-return -fno-delete-null-pointer-checks -ffunction-sections "
    "-fdata-sections -Wno-everything -fno-color-diagnostics -fno-crash-diagnostics";

/// Puts the linker's "undefined reference to `f'" into the form of a compiler's error.
std::string with_linker_errors(const std::string& log) {
  constexpr std::string_view complaint = ": undefined reference to `";
  std::string errors;
  for (const std::string& line : split(log, '\n')) {
    const size_t at = line.find(complaint);
    if (at == std::string::npos) continue;
    std::string place = line.substr(0, at);
    if (const size_t tool = place.find("ld: "); tool != std::string::npos) place.erase(0, tool + 4);
    place = fs::path(place.substr(0, place.find(":("))).lexically_normal();
    errors += fmt::format("{}: error: undefined reference to {}\n", place,
                          split(line.substr(at + complaint.size()), '\'')[0]);
  }
  return errors + log;
}

std::string marked_source(const std::string& file) {
  return line_mark(1, file) + read_text_file(file, largest_kernel_source) + "\n";
}

fs::path beside(fs::path object, const std::string& extension) {
  return object.replace_extension(extension);
}

/// The standards to try. C++17 is hipcc's and nvcc's, and C++20 takes names that older code uses,
/// such as lerp.
Words standards_for(const ProgramFiles& files) {
  if (has_text(join(files.options, " "), "-std=")) return {"-std=gnu++17"};
  if (std::ranges::any_of(files.sources, shows_cpp20)) return {"-std=gnu++20"};
  return {"-std=gnu++17", "-std=gnu++20"};
}

BuiltProgram build_once(const ProgramFiles& files, const std::string& standard,
                        const std::vector<u64>& wave_widths, const std::string& prefix,
                        const fs::path& executable) {
  BuildSteps steps(files.started);
  const Words options = Words{standard} + files.options;
  ClangBuild build(steps, options, wave_widths, prefix);
  // nvcc takes C++ files as they are, where hipcc takes each as HIP.
  build.prefers_plain = std::ranges::any_of(
      files.sources, [](const std::string& file) { return extension_of(file) == ".cu"; });
  build.has_other_files = files.sources.size() > 1;
  Words objects;
  while (objects.size() < files.sources.size())
    objects.push_back(executable.parent_path() / fmt::format("unit-{}.o", objects.size()));
  for_each_chunk(
      objects.size(), [&](u64 unit, u64) { build.compile(files.sources[unit], objects[unit]); }, 1);
  const Words libraries =
      Options(options).for_linker + (wave_widths.empty() ? Words{"-lOpenCL"} : Words());
  if (libraries.empty()) {
    build.link_once(objects, executable);
  } else {
    build.link(objects + libraries, executable);
  }
  return steps.result;
}

}  // namespace

Words ClangBuild::users_options(const std::string& file) const {
  return options_.for_source + Words{"-iquote" + (fs::path(file).parent_path() / ".").string()};
}

std::string ClangBuild::as_hip(const std::string& file) const {
  const std::string body = marked_source(file);
  const bool is_cuda = extension_of(file) == ".cu" && !has_text(body, "hip/hip_runtime");
  return prefix_ + (is_cuda ? "#include <cuda_runtime.h>\n" : "") + body;
}

void ClangBuild::compile_for_host(const Words& clang, const Words& more, const std::string& source,
                                  const std::string& identity, const fs::path& object) const {
  steps_.compile_once(clang + Words{identity}, source, object, [&] {
    write_disposable_file(beside(object, "host"), source);
    run_clang(
        clang + more +
            Words{"-c", beside(object, "host"), "-o", object, "-MD", "-MF", beside(object, "d")},
        object);
    return "";
  });
}

void ClangBuild::compile(const std::string& file, const fs::path& object) const {
  const std::string extension = extension_of(file);
  const std::string body = marked_source(file);
  steps_.add_users_file(file);
  const bool is_c = extension == ".c";
  const auto compile_plainly = [&](const Words& more) {
    Words options = options_.for_headers;
    std::erase_if(options, [&](const std::string& word) {
      return word.starts_with("-std=") && has_text(word, "++") == is_c;
    });
    compile_for_host(Words{steps_.tools.clang, "-x", is_c ? "c" : "c++"} + more + options +
                         split_words(host_options) + users_options(file),
                     {}, body, "", object);
  };
  if (is_c || wave_widths_.empty()) return compile_plainly({});
  if (extension != ".cu" && extension != ".hip" &&
      (prefers_plain || !has_text(lower_case(body), "hip"))) {
    try {
      return compile_plainly({"-Wfatal-errors"});
    } catch (const BuildError&) {
      // It needs the GPU's headers or words. If it is simply wrong, the next log says so too.
    }
  }
  const Words clang =
      steps_.tools.clang_for_host() + split_words(host_options) + options_.for_headers;
  auto host_headers = std::async(std::launch::async,
                                 [&] { return std::make_unique<Headers>(steps_.tools, clang); });
  const std::string code = compile_device_code(file, object);
  write_disposable_file(beside(object, "code"), code);
  const auto headers = host_headers.get();
  compile_for_host(clang + users_options(file),
                   headers->options() + Words{"-Xclang", "-fcuda-include-gpubinary", "-Xclang",
                                              beside(object, "code")},
                   host_width_macros(wave_widths_.back()) + constant_wave_width + as_hip(file),
                   headers->identity() + hash_text(code), object);
}

std::string ClangBuild::compile_device_code(const std::string& file, const fs::path& object) const {
  const std::string source = as_hip(file);
  std::map<u64, std::array<std::string, 2>> parts;
  DeviceCode code;
  for (const u64 width : wave_widths_) {
    const Words clang = steps_.tools.clang_for(Language::hip, width) + options_.for_headers;
    const Headers headers(steps_.tools, Language::hip, width, options_.for_headers, true);
    const Words command = clang + users_options(file);
    steps_.compile_once(command + Words{headers.identity()}, source, beside(object, "bc"), [&] {
      return compile_to_bitcode(command + headers.options(), Language::hip, source,
                                beside(object, "device"), beside(object, "bc"));
    });
    auto& [bitcode, module] = parts[width];
    bitcode = read_file(beside(object, "bc"));
    try {
      module = lower_bitcode({bitcode}, width);
    } catch (const UndefinedSymbol&) {
      if (!has_other_files) throw;
    }
    code.versions[width] = {bitcode, module};
  }
  return code.packed();
}

void ClangBuild::link(const Words& inputs, const fs::path& output) const {
  Words words =
      Words{
          steps_.tools.clang, "--driver-mode=g++", "-Wl,--gc-sections", "-pthread", "-o", output} +
      inputs;
  if (!wave_widths_.empty())
    words = words + Words{module_directory() / "lockstep-hip.so",
                          "-Wl,-rpath," + module_directory().string()};
  try {
    run_clang(words, fs::absolute(output));
  } catch (const BuildError& error) {
    throw BuildError(with_linker_errors(error.what()));
  }
}

void ClangBuild::link_once(const Words& objects, const fs::path& output) const {
  Words recipe = {"link", module_directory()};
  for (const std::string& object : objects) recipe.push_back(hash_text(read_file(object)));
  steps_.compile_once(recipe, "", output, [&] {
    // This spares the linker from reading all that the checker's own library needs.
    link(objects + Words{"-Wl,--allow-shlib-undefined"}, output);
    // All else that went into it is in the recipe, or is loaded when it runs.
    write_disposable_file(beside(output, "d"), "program: ");
    return "";
  });
  fs::permissions(output, fs::perms::owner_exec, fs::perm_options::add);
}

BuiltProgram build_with_clang(const ProgramFiles& files, const std::vector<u64>& wave_widths,
                              const fs::path& executable) {
  const auto build_as = [&](const std::string& standard) {
    try {
      return build_once(files, standard, wave_widths, "", executable);
    } catch (const BuildError& error) {
      if (!needs_plain_vectors(error.what())) throw;
      return build_once(files, standard, wave_widths, plain_vectors, executable);
    }
  };
  // If no standard takes the program, the one that finds fewer errors is the one it was written in.
  std::exception_ptr nearest;
  size_t fewest_errors = SIZE_MAX;
  for (const std::string& standard : standards_for(files)) {
    try {
      return build_as(standard);
    } catch (const CompileError& error) {
      const size_t errors = error_locations(error.what()).size();
      if (errors < fewest_errors) nearest = std::current_exception();
      fewest_errors = std::min(fewest_errors, errors);
    }
  }
  std::rethrow_exception(nearest);
}

}  // namespace lockstep::checker
