#include "backends/checker/compile/compiler.hpp"

#include <fmt/format.h>

#include "backends/checker/compile/dependencies.hpp"
#include "backends/checker/compile/front_end.hpp"
#include "backends/checker/vendors_files.hpp"
#include "support/text.hpp"

namespace lockstep::checker {
namespace {

bool starts_with_any(std::string_view word, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return word.starts_with(prefix); });
}

struct Options {
  std::vector<std::string> for_headers;  ///< which may change how HIP's headers read
  std::vector<std::string> for_source;
};

Options sort_options(const std::string& text) {
  Options options;
  const auto words = split_words(text);
  for (size_t at = 0; at < words.size(); ++at) {
    std::string word = words[at];
    constexpr std::array takes_next = {"-D",      "-U",       "-I",      "-isystem",
                                       "-iquote", "-include", "-imacros"};
    if (contains(takes_next, word) && at + 1 < words.size()) word += words[++at];
    // The target and the optimisation are the checker's own.
    if (starts_with_any(word, {"-O", "-g", "-cl-opt-disable", "-cl-nv-", "--gpu-architecture",
                               "--offload-arch", "-arch="}))
      continue;
    const bool is_own = starts_with_any(word, {"-D", "-U", "-I", "-i", "-W"}) &&
                        !starts_with_any(word, {"-D_", "-DHIP_", "-DNDEBUG"});
    (is_own ? options.for_source : options.for_headers).push_back(word);
  }
  return options;
}

}  // namespace

Compiler::Compiler(const DeviceInfo& device, const DeviceOptions& options)
    : language_(device.language),
      wave_width_(device.wave_width),
      use_cache_(options.use_cache),
      tools_(Toolchain::find(language_)),
      cache_(device, options, {tools_.lower, tools_.bitcode / "ockl.bc"}) {}

std::string Compiler::lower(const fs::path& folder) const {
  std::vector<std::string> words = {tools_.lower, std::to_string(wave_width_), folder / "gpu.bc",
                                    folder / "host.o"};
  std::ranges::copy(tools_.libraries_for(language_), std::back_inserter(words));
  run_tool(words);
  run_tool({tools_.linker, "-shared", "--eh-frame-hdr", "-z", "noexecstack", folder / "host.o",
            "-o", folder / "host.so"});
  return read_file(folder / "host.so");
}

// A cache entry is the note, the stamp of the files that were read, and the module, with a zero
// byte after each of the first two.
Compiled Compiler::build(const std::string& source, const std::string& options) {
  const Options sorted = sort_options(options);
  std::vector<std::string> clang = tools_.clang_for(language_, wave_width_);
  std::ranges::copy(sorted.for_headers, std::back_inserter(clang));
  const Headers& headers =
      headers_.try_emplace(clang, tools_, language_, clang, use_cache_).first->second;

  const std::string key =
      cache_.key_of_text(fmt::format("{}\n{}\n{}", headers.identity(), options, source));
  if (const auto entry = cache_.load(key)) {
    const size_t note_end = entry->find('\0');
    const size_t stamp_end = entry->find('\0', note_end + 1);
    if (is_current(std::string_view(*entry).substr(note_end + 1, stamp_end - note_end - 1)))
      return {entry->substr(stamp_end + 1), entry->substr(0, note_end)};
  }

  std::ranges::copy(sorted.for_source, std::back_inserter(clang));
  std::ranges::copy(headers.options(), std::back_inserter(clang));
  const TemporaryDirectory folder;
  Compiled compiled;
  compiled.note = compile_to_bitcode(clang, language_, source, folder.path() / "source",
                                     folder.path() / "gpu.bc");
  compiled.shared_object = lower(folder.path());
  auto files = read_dependencies(folder.path() / "gpu.d");
  std::erase(files, folder.path() / "source");
  // A user's header may yet be hidden by a new one that lies earlier on the include path.
  const auto is_installed = [](const fs::path& file) {
    return is_vendors_file(file.string()) ||
           file.lexically_normal().string().starts_with("/usr/include/");
  };
  if (std::ranges::all_of(files, is_installed) && !has_text(source, "__has_include"))
    cache_.store(key, compiled.note + '\0' + stamp_of(files) + '\0' + compiled.shared_object);
  return compiled;
}

}  // namespace lockstep::checker
