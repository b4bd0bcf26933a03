// The overlay on disk, and for HIP its precompiled form, which saves seconds a build. They are kept
// in the cache folder, where every process shares them.
//
// How it works. Most of what precedes a HIP source is the standard library, which is the same for
// every GPU. For device code that part is precompiled once, as the base, for the GPU with 64 lanes.
// Each width chains HIP's own headers to it. Clang must be told to take a base that was made for
// another GPU, and then keeps that GPU's macros, so the chained part begins by replacing them.
#pragma once

#include "checker/compile/toolchain.hpp"
#include "support/cache.hpp"

namespace lockstep::checker {

class Headers {
 public:
  /// For device code. `options` are those of the user's that may change the headers.
  Headers(const Toolchain& tools, Language language, u64 wave_width, const Words& options,
          bool use_cache);
  /// For the host half of HIP. `clang` is the command up to the source.
  Headers(const Toolchain& tools, const Words& clang);

  /// What makes clang use them.
  [[nodiscard]] Words options() const;
  /// Changes with any file that went into them.
  [[nodiscard]] const std::string& identity() const { return identity_; }

 private:
  using Files = std::vector<fs::path>;

  [[nodiscard]] fs::path include_folder() const { return folder_.path() / "include"; }
  [[nodiscard]] Files write_own_files(std::string_view hip_api) const;
  [[nodiscard]] Files precompile_hip(const Toolchain& tools, const Words& clang) const;

  Language language_;
  CacheFolder folder_;
  std::optional<CacheFolder> base_;
  std::string identity_;
};

}  // namespace lockstep::checker
