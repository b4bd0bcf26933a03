#include "checker/compile/compiler.hpp"

#include "checker/compile/build_cache.hpp"
#include "checker/compile/front_end.hpp"
#include "checker/compile/options.hpp"
#include "checker/program/vendors_files.hpp"
#include "core/vendor_compiler.hpp"
#include "support/text.hpp"

namespace lockstep::checker {

Compiler::Compiler(const DeviceInfo& device, const DeviceOptions& options)
    : makes_ptx_(device.nvidia_capability() != 0),
      language_(device.language),
      wave_width_(device.wave_width),
      use_cache_(options.use_cache),
      tools_(Toolchain::find()),
      cache_(tools_, device, options) {}

Built Compiler::build_ptx(const CompilerInput& input) const {
  const std::string recipe =
      stamp_of({find_vendor_compiler(VendorCompiler::nvcc).value_or("")}) + input.digest();
  if (auto built = cache_.load(recipe)) return std::move(*built);
  std::vector<std::string> options = {"--gpu-architecture=compute_80", "-lineinfo"};
  std::ranges::copy(input.options, std::back_inserter(options));
  if (!has_text(join(options, " "), "-std=")) options.emplace_back("-std=c++20");
  const auto code = compile_offline(VendorCompiler::nvcc, input, options);
  if (!code) throw MissingDevice("nvcc is gone");
  Built built{code->binary};
  if (!input.reads_unknown_files) cache_.store(recipe, built);
  return built;
}

Built Compiler::build_with_clang(const CompilerInput& input, bool lowers) {
  const std::string& source = input.text;
  const Options sorted(input.options);
  const Words clang = tools_.clang_for(language_, wave_width_) + sorted.for_headers;
  const Headers& headers =
      headers_.try_emplace(clang, tools_, language_, wave_width_, sorted.for_headers, use_cache_)
          .first->second;
  const std::string recipe = headers.identity() + input.digest() + (lowers ? "" : " as bitcode");
  if (auto built = cache_.load(recipe)) return std::move(*built);

  const Words command = clang + sorted.for_source + headers.options();
  const TemporaryDirectory folder;
  Built compiled;
  const auto compile = [&](const std::string& text) {
    return compile_to_bitcode(command, language_, text, folder.path() / "source",
                              folder.path() / "gpu.bc");
  };
  try {
    compiled.note = compile(source);
  } catch (const BuildError& error) {
    if (!needs_plain_vectors(error.what())) throw;
    compiled.note = compile(plain_vectors + source);
  }
  if (lowers)
    tools_.make_module(language_, wave_width_, {folder.path() / "gpu.bc"},
                       folder.path() / "module");
  compiled.output = read_file(folder.path() / (lowers ? "module" : "gpu.bc"));
  compiled.files = read_dependencies(folder.path() / "gpu.d");
  std::erase(compiled.files, folder.path() / "source");
  // The digest covers the copies of the user's headers. Any other header of the user's may yet be
  // hidden by a new one that lies earlier on the include path.
  const fs::path copies = input.headers ? input.headers->folder() : fs::path();
  std::erase_if(compiled.files, [&](const fs::path& file) {
    return !copies.empty() &&
           fs::canonical(file).string().starts_with(fs::canonical(copies).string());
  });
  if (std::ranges::all_of(compiled.files, is_installed_file) &&
      !has_text(input.all_text(), "__has_include"))
    cache_.store(recipe, compiled);
  return compiled;
}

}  // namespace lockstep::checker
