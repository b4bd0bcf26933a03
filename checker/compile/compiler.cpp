#include "checker/compile/compiler.hpp"

#include <fmt/format.h>

#include "checker/compile/dependencies.hpp"
#include "checker/compile/front_end.hpp"
#include "checker/compile/options.hpp"
#include "checker/program/vendors_files.hpp"
#include "support/text.hpp"

namespace lockstep::checker {

Compiler::Compiler(const DeviceInfo& device, const DeviceOptions& options)
    : language_(device.language),
      wave_width_(device.wave_width),
      use_cache_(options.use_cache),
      tools_(Toolchain::find()),
      cache_(device, options, {tools_.lower, tools_.bitcode / "ockl.bc"}) {}

// A cache entry is the note, the stamp of the files that were read, and the module, with a zero
// byte after each of the first two.
Compiled Compiler::build(const std::string& source, const std::string& options) {
  const Options sorted(options);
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
  const auto compile = [&](const std::string& text) {
    return compile_to_bitcode(clang, language_, text, folder.path() / "source",
                              folder.path() / "gpu.bc");
  };
  try {
    compiled.note = compile(source);
  } catch (const BuildError& error) {
    if (!needs_plain_vectors(error.what())) throw;
    compiled.note = compile(plain_vectors + source);
  }
  tools_.make_module(language_, wave_width_, {folder.path() / "gpu.bc"}, folder.path() / "host.so");
  compiled.shared_object = read_file(folder.path() / "host.so");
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
