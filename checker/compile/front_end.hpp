#pragma once

#include "checker/compile/toolchain.hpp"

namespace lockstep::checker {

inline constexpr const char* constant_wave_width =
    "static constexpr int warpSize = LOCKSTEP_WAVE_WIDTH;\n";

inline constexpr const char* plain_vectors = "#include <lockstep-overlay/plain_vectors.cuh>\n";

/// Whether the log is that of a source with operators of its own on vector types.
bool needs_plain_vectors(std::string_view log);

/// Has clang write `bitcode`, and beside it the files that it read, with the extension ".d".
/// Returns a note about the source, or an empty string. Throws a BuildError.
std::string compile_to_bitcode(std::vector<std::string> clang, Language language,
                               const std::string& source, const fs::path& source_file,
                               const fs::path& bitcode);

}  // namespace lockstep::checker
