#pragma once

#include "checker/compile/toolchain.hpp"
#include "support/cache.hpp"

namespace lockstep::checker {

/// The overlay on disk, and for HIP its precompiled form, which saves seconds a build. They are
/// kept in the cache folder, where every process shares them.
class Headers {
 public:
  /// `clang` is the command up to the source, with the options that may change HIP's headers.
  Headers(const Toolchain& tools, Language language, const std::vector<std::string>& clang,
          bool use_cache);

  /// What makes clang use them.
  [[nodiscard]] std::vector<std::string> options() const;
  /// Changes with any file that went into them.
  [[nodiscard]] const std::string& identity() const { return identity_; }
  [[nodiscard]] fs::path include_folder() const { return folder_.path() / "include"; }

 private:
  std::string make(const Toolchain& tools, std::vector<std::string> clang) const;

  Language language_;
  CacheFolder folder_;
  std::string identity_;
};

}  // namespace lockstep::checker
