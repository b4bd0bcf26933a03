#include "checker/compile/headers.hpp"

#include <set>

#include "checker/compile/build_cache.hpp"
#include "checker/compile/overlay.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace lockstep::checker {
namespace {

using Files = std::vector<fs::path>;

/// vendors_files.hpp knows the overlay by this name.
std::string folder_name(const Words& clang, const std::string& contents) {
  return "checker-headers-" + hash_text(join(clang, "\n") + contents);
}

/// Has `fill` fill the folder, unless the files that it named the last time are unchanged. Returns
/// their stamp.
std::string bring_up_to_date(const CacheFolder& folder, const Toolchain& tools,
                             const std::function<Files()>& fill) {
  // The others wait, rather than do the same work.
  const Descriptor lock = folder.lock_for_writing();
  const fs::path stamp_file = folder.path() / "stamp";
  std::string stamp = fs::exists(stamp_file) ? read_file(stamp_file) : "";
  if (stamp.ends_with(tools.clang.string() + "\n") && is_current(stamp)) return stamp;
  stamp = stamp_of(fill()) + stamp_of({tools.clang});
  write_disposable_file(stamp_file, stamp);
  return stamp;
}

fs::path precompiled_in(const CacheFolder& folder) { return folder.path() / "hip.pch"; }

Words including_precompiled(const CacheFolder& folder, bool has_base) {
  return Words{"-Xclang", "-include-pch", "-Xclang", precompiled_in(folder)} +
         (has_base ? Words{"-Xclang", "-fno-validate-pch"} : Words());
}

/// Returns what it wrote and what it read.
Files precompile(const Words& clang, const fs::path& header, const CacheFolder& folder) {
  const fs::path output = precompiled_in(folder);
  const fs::path rules = folder.path() / "hip.d";
  run_clang(
      clang + listing_files_in(rules) +
          Words{"-fpch-instantiate-templates", "-S", "-Xclang", "-emit-pch", header, "-o", output},
      output);
  note_cache_growth(fs::file_size(output));
  Files files = read_dependencies(rules);
  files.push_back(output);
  return files;
}

/// The `#define` lines that hold before any header.
std::set<std::string> predefined_macros(const Words& clang, const CacheFolder& folder) {
  const fs::path listing = folder.path() / "macros";
  run_clang(clang + Words{"-nogpuinc", "-E", "-dM", "/dev/null", "-o", listing}, listing);
  std::set<std::string> macros;
  for (const std::string& line : split(read_file(listing), '\n')) {
    if (line.starts_with("#define ")) macros.insert(line);
  }
  return macros;
}

/// Directives that turn the macros of one command into those of another.
std::string change_of_macros(const Words& from, const Words& to, const CacheFolder& folder) {
  if (from == to) return "";
  const std::set<std::string> old_macros = predefined_macros(from, folder);
  const std::set<std::string> new_macros = predefined_macros(to, folder);
  std::string text;
  for (const std::string& line : old_macros) {
    if (!new_macros.contains(line)) text += "#undef " + split(split_words(line)[1], '(')[0] + "\n";
  }
  for (const std::string& line : new_macros) {
    if (!old_macros.contains(line)) text += line + "\n";
  }
  return text;
}

}  // namespace

Headers::Headers(const Toolchain& tools, Language language, u64 wave_width, const Words& options,
                 bool use_cache)
    : language_(language),
      folder_(folder_name(tools.clang_for(language, wave_width) + options, overlay_digest()),
              use_cache) {
  if (language == Language::opencl) {
    identity_ = hash_text(bring_up_to_date(folder_, tools, [&] { return write_own_files(""); }));
    return;
  }
  const Words clang = tools.clang_for(language, wave_width) + options;
  const Words base_clang = tools.clang_for(language, 64) + options;
  // Clang puts most of the standard library before any source. HIP adds this header.
  const std::string base_text = "#include <thread>\n";
  const CacheFolder& base = base_.emplace(folder_name(base_clang, base_text), use_cache);
  bring_up_to_date(base, tools, [&] {
    write_disposable_file(base.path() / "base.h", base_text);
    return precompile(base_clang, base.path() / "base.h", base);
  });
  identity_ = hash_text(bring_up_to_date(folder_, tools, [&] {
    const fs::path macros = folder_.path() / "gpu_macros.h";
    write_disposable_file(macros, change_of_macros(base_clang, clang, folder_));
    Files files = precompile_hip(
        tools, clang + including_precompiled(base, true) + Words{"-include", macros});
    // A new base makes this part out of date too.
    files.push_back(precompiled_in(base));
    return files;
  }));
}

Headers::Headers(const Toolchain& tools, const Words& clang)
    : language_(Language::hip),
      folder_(folder_name(clang, overlay_digest()), true),
      identity_(hash_text(
          bring_up_to_date(folder_, tools, [&] { return precompile_hip(tools, clang); }))) {}

Files Headers::write_own_files(std::string_view hip_api) const {
  write_overlay(include_folder(), hip_api);
  Files files;
  for (const auto& entry : fs::recursive_directory_iterator(include_folder())) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  return files;
}

Files Headers::precompile_hip(const Toolchain& tools, const Words& clang) const {
  Files files = write_own_files(read_file(tools.hip_header("hip_runtime_api.h")) +
                                read_file(tools.hip_header("driver_types.h")));
  std::ranges::move(precompile(clang + Words{"-I", include_folder()},
                               include_folder() / "lockstep-overlay/checked_hip.cuh", folder_),
                    std::back_inserter(files));
  return files;
}

Words Headers::options() const {
  if (language_ == Language::opencl)
    return {"-include", include_folder() / "lockstep-overlay/checked_opencl.cl"};
  return Words{"-I", include_folder()} + including_precompiled(folder_, base_.has_value());
}

}  // namespace lockstep::checker
