#include "checker/compile/headers.hpp"

#include "checker/compile/build_cache.hpp"
#include "checker/compile/overlay.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace lockstep::checker {

Headers::Headers(const Toolchain& tools, Language language, const std::vector<std::string>& clang,
                 bool use_cache)
    : language_(language),
      // vendors_files.hpp knows the overlay by this name.
      folder_("checker-headers-" + hash_text(join(clang, "\n") + overlay_digest()), use_cache) {
  // The others wait, rather than do the same work.
  const Descriptor lock = folder_.lock_for_writing();
  const fs::path stamp_file = folder_.path() / "stamp";
  std::string stamp = fs::exists(stamp_file) ? read_file(stamp_file) : "";
  if (!stamp.ends_with(tools.clang.string() + "\n") || !is_current(stamp)) {
    stamp = make(tools, clang);
    write_disposable_file(stamp_file, stamp);
    if (language == Language::hip) note_cache_growth(fs::file_size(folder_.path() / "hip.pch"));
  }
  identity_ = hash_text(stamp);
}

std::string Headers::make(const Toolchain& tools, std::vector<std::string> clang) const {
  std::string hip_api;
  if (language_ == Language::hip)
    hip_api = read_file(tools.hip_header("hip_runtime_api.h")) +
              read_file(tools.hip_header("driver_types.h"));
  write_overlay(include_folder(), hip_api);
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(include_folder())) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  if (language_ == Language::hip) {
    files.push_back(folder_.path() / "hip.pch");
    clang.insert(
        clang.end(),
        {"-I", include_folder(), "-fpch-instantiate-templates", "-S", "-Xclang", "-emit-pch",
         include_folder() / "lockstep-overlay/checked_hip.cuh", "-o", files.back()});
    std::ranges::copy(listing_files_in(folder_.path() / "hip.d"), std::back_inserter(clang));
    run_clang(clang, files.back());
    std::ranges::copy(read_dependencies(folder_.path() / "hip.d"), std::back_inserter(files));
  }
  files.push_back(tools.clang);
  return stamp_of(files);
}

std::vector<std::string> Headers::options() const {
  if (language_ == Language::opencl)
    return {"-include", include_folder() / "lockstep-overlay/checked_opencl.cl"};
  return {"-I", include_folder(), "-Xclang", "-include-pch", "-Xclang", folder_.path() / "hip.pch"};
}

}  // namespace lockstep::checker
