#include "backends/checker/compile/toolchain.hpp"

#include <fmt/format.h>

#include "checker_toolchain.hpp"
#include "core/backend.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace lockstep::checker {

Toolchain Toolchain::find(Language language) {
  Toolchain tools{"clang " LOCKSTEP_LLVM_VERSION,
                  LOCKSTEP_CLANG,
                  module_directory() / "lockstep-lower",
                  find_program("ld").value_or("ld"),
                  LOCKSTEP_DEVICE_LIBRARIES,
                  LOCKSTEP_HIP_ROOT};
  std::vector<std::string> missing;
  const auto require = [&](const fs::path& file, const char* what) {
    if (!fs::exists(file)) missing.push_back(fmt::format("{} ({})", what, file.string()));
  };
  require(tools.clang, "clang");
  require(tools.lower, "its own lowering tool");
  require(tools.linker, "a linker");
  require(tools.bitcode / "ockl.bc", "AMD's device libraries");
  if (language == Language::hip) require(tools.hip_header("hip_runtime.h"), "HIP's headers");
  if (missing.empty()) return tools;
  throw MissingDevice(
      fmt::format("the checker lacks {}; run scripts/install-packages run, then scripts/build",
                  join(missing, ", ")));
}

std::vector<std::string> Toolchain::clang_for(Language language, u64 wave_width) const {
  const char* gpu = wave_width == 64 ? "gfx90a" : "gfx1030";
  // The front end's own output: an optimiser would remove or merge the very accesses that race.
  std::vector<std::string> words = split_words(
      "-w -nogpulib -O1 -Xclang -disable-llvm-passes -Xclang -disable-lifetime-markers "
      "-mcode-object-version=4 "
      "-gline-tables-only -fdebug-compilation-dir=/ -fno-color-diagnostics "
      "-fno-crash-diagnostics -ferror-limit=0 " +
      (language == Language::hip
           // Clang 15 confuses host and device overloads in a precompiled header if modules are on.
           ? fmt::format(
                 "-x hip --cuda-device-only --offload-arch={} -std=c++20 -Xclang -fno-cxx-modules "
                 "--hip-version=" LOCKSTEP_HIP_VERSION " -DLOCKSTEP_WAVE_WIDTH={}",
                 gpu, wave_width)
           : fmt::format(
                 "-x cl --target=amdgcn-amd-amdhsa -mcpu={} -cl-std=CL2.0 -Xclang -cl-ext=+all",
                 gpu)));
  words.insert(words.begin(), clang);
  if (language == Language::hip) words.push_back("--rocm-path=" + hip.string());
  return words;
}

std::vector<fs::path> Toolchain::libraries_for(Language language) const {
  return {bitcode / (language == Language::hip ? "hip.bc" : "opencl.bc"), bitcode / "ockl.bc",
          bitcode / "ocml.bc"};
}

void run_tool(std::vector<std::string> words) {
  const std::string name = fs::path(words.front()).filename();
  const auto [status, log] = run_command({std::move(words)});
  if (status != 0)
    throw BuildError(
        status == 1 ? log : fmt::format("error: {} ended with status {}\n{}", name, status, log));
}

}  // namespace lockstep::checker
