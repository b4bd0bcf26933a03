#pragma once

#include <memory>
#include <string>

#include "backends/hip/sim/simulator_calls.hpp"
#include "core/element_type.hpp"
#include "support/files.hpp"

namespace lockstep::sim {

struct MemoryRange {
  std::uintptr_t begin = 0;
  u64 bytes = 0;

  [[nodiscard]] bool holds(std::uintptr_t address, u64 size) const {
    return address - begin < bytes && size <= bytes - (address - begin);
  }
};

inline constexpr std::string_view host_compiler_flags =
    "-x c++ -std=c++20 -O1 -g1 -w -pipe -shared -fPIC -nostdlib -fvisibility=hidden "
    "-fno-gnu-unique -fno-exceptions -fasynchronous-unwind-tables -fno-extern-tls-init "
    "-fno-threadsafe-statics -fno-strict-aliasing -fwrapv -fno-stack-protector "
    "-fsanitize=thread,bounds,alignment --param=tsan-distinguish-volatile=1 "
    "--param=tsan-instrument-func-entry-exit=0";

/// The host compiler: $LOCKSTEP_SIM_CXX, else g++. Throws MissingDevice if there is none.
fs::path host_compiler();
/// Turns expanded HIP source into an instrumented shared object.
std::string compile_for_host(const std::string& source, const std::string& options);

/// A compiled program, loaded into this process.
class SimulatedModule {
 public:
  explicit SimulatedModule(std::string binary);

  [[nodiscard]] void* entry_point(const std::string& kernel) const;
  /// Points the module at `calls`, and returns this thread's copy of all its `__shared__` data.
  [[nodiscard]] MemoryRange connect(const LockstepCalls& calls) const;
  /// Its code, constants and `__device__` variables.
  [[nodiscard]] MemoryRange image() const { return image_; }
  /// "file:line" for a return address in the module, if addr2line is installed.
  [[nodiscard]] std::string source_line(const void* code) const;

 private:
  std::string binary_;
  Descriptor file_;
  std::string path_;
  std::shared_ptr<void> library_;
  MemoryRange image_;
};

}  // namespace lockstep::sim
