#pragma once

#include <string>
#include <vector>

#include "core/device_info.hpp"
#include "support/files.hpp"

namespace lockstep::checker {

using Words = std::vector<std::string>;

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// An AMD GPU with waves of this width.
inline const char* gpu_for(u64 wave_width) { return wave_width == 64 ? "gfx90a" : "gfx1030"; }

/// What bitcode is lowered to. `optimised` is a wave program too, and `assembly` is the GPU's.
enum class Lowering : u8 { as_written, optimised, assembly };

/// The programs and files that turn a source into a module. The build chose them, so that all are
/// of one LLVM.
struct Toolchain {
  /// Throws MissingDevice, naming each piece that is not there.
  static Toolchain find();

  /// How clang is called for a source of this language, before any file or option of the user's.
  [[nodiscard]] std::vector<std::string> clang_for(Language language, u64 wave_width) const;
  /// Likewise, for the host half of a HIP source. It is the same for both widths, so that they
  /// share precompiled headers, and the source must start with `host_width_macros`.
  [[nodiscard]] std::vector<std::string> clang_for_host() const;
  /// Links the bitcode and writes it as a wave program. Throws a BuildError.
  void make_module(Language language, u64 wave_width, const std::vector<fs::path>& inputs,
                   const fs::path& module, Lowering form = Lowering::as_written) const;
  [[nodiscard]] fs::path hip_header(const std::string& name) const {
    return hip / "include/hip" / name;
  }

  std::string version;
  fs::path clang;
  fs::path lower;
  fs::path bitcode;  ///< the folder of AMD's device libraries
  fs::path hip;      ///< the folder above HIP's `include`
};

/// Lines that give the macros for a wave's width this value.
std::string host_width_macros(u64 wave_width);

/// Clang refused the source or the options. The message is its log.
class CompileError : public BuildError {
 public:
  using BuildError::BuildError;
};

/// Device code uses a function or variable that its own files do not define.
class UndefinedSymbol : public BuildError {
 public:
  using BuildError::BuildError;
};

/// Runs a clang command that writes `output`. Throws a CompileError if the source or
/// the options are at fault, and otherwise a SystemError.
void run_clang(const std::vector<std::string>& words, const fs::path& output);

/// The options that have clang list the files that it read in `rules`, as a rule for Make.
std::vector<std::string> listing_files_in(const fs::path& rules);

}  // namespace lockstep::checker
