#pragma once

#include <functional>
#include <mutex>

#include "checker/compile/build_cache.hpp"
#include "checker/compile/program_tools.hpp"

namespace lockstep::checker {

/// The steps of one program's build, on any threads. Each step's output is cached, so a second
/// build redoes only what has changed.
class BuildSteps {
 public:
  explicit BuildSteps(std::chrono::system_clock::time_point started) : started_(started) {}

  /// Has `compile` write `output`, and beside it the files that it read with the extension ".d",
  /// unless the cache holds that output. `compile` returns a note about the source.
  void compile_once(const Words& command, const std::string& source, const fs::path& output,
                    const std::function<std::string()>& compile);
  void add_users_file(const fs::path& file);

  const Toolchain tools = Toolchain::find();
  BuiltProgram result;

 private:
  std::chrono::system_clock::time_point started_;
  BuildCache cache_{tools, {}, {}};
  std::mutex mutex_;
};

/// Such as ".cu".
std::string extension_of(const std::string& file);
/// Whether the file has something in it that only C++20 has.
bool shows_cpp20(const std::string& file);

}  // namespace lockstep::checker
