#include "checker/compile/headers.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "checker/compile/dependencies.hpp"
#include "checker/compile/overlay.hpp"
#include "core/backend.hpp"
#include "core/kernel_cache.hpp"
#include "support/build_identity.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace lockstep::checker {
namespace {

bool can_use(const fs::path& folder) {
  std::error_code unusable;
  fs::create_directories(folder, unusable);
  return !unusable && access(folder.c_str(), W_OK) == 0;
}

}  // namespace

Headers::Headers(const Toolchain& tools, Language language, const std::vector<std::string>& clang,
                 bool use_cache)
    : language_(language) {
  // vendors_files.hpp knows the overlay by this name.
  const std::string name =
      "checker-headers-" + hash_text(join(clang, "\n") + module_directory().string());
  folder_ = fs::absolute(cache_directory() / name);
  if (!use_cache || cache_directory().empty() || !can_use(folder_)) {
    folder_ = own_folder_.emplace().path() / name;
    make_directories(folder_);
  }
  // The others wait, rather than do the same work.
  const Descriptor lock(open(folder_.c_str(), O_RDONLY | O_CLOEXEC));
  flock(lock.get(), LOCK_EX);
  const fs::path stamp_file = folder_ / "stamp";
  std::string stamp = fs::exists(stamp_file) ? read_file(stamp_file) : "";
  if (!stamp.ends_with(tools.clang.string() + "\n") || !is_current(stamp)) {
    stamp = make(tools, clang);
    write_file(stamp_file, stamp);
  }
  identity_ = hash_text(stamp);
}

std::string Headers::make(const Toolchain& tools, std::vector<std::string> clang) const {
  std::string hip_api;
  if (language_ == Language::hip)
    hip_api = read_file(tools.hip_header("hip_runtime_api.h")) +
              read_file(tools.hip_header("driver_types.h"));
  write_overlay(include_folder(), hip_api);
  std::vector<fs::path> files = {module_directory() / "lockstep-sim.so"};
  for (const auto& entry : fs::recursive_directory_iterator(include_folder())) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  if (language_ == Language::hip) {
    files.push_back(folder_ / "hip.pch");
    clang.insert(clang.end(),
                 {"-I", include_folder(), "-fpch-instantiate-templates", "-S", "-Xclang",
                  "-emit-pch", include_folder() / "lockstep-overlay/checked_hip.cuh", "-o",
                  files.back(), "-MD", "-MF", folder_ / "hip.d"});
    run_tool(clang);
    std::ranges::copy(read_dependencies(folder_ / "hip.d"), std::back_inserter(files));
  }
  files.push_back(tools.clang);
  return stamp_of(files);
}

std::vector<std::string> Headers::options() const {
  if (language_ == Language::opencl)
    return {"-include", include_folder() / "lockstep-overlay/checked_opencl.cl"};
  return {"-I", include_folder(), "-Xclang", "-include-pch", "-Xclang", folder_ / "hip.pch"};
}

}  // namespace lockstep::checker
