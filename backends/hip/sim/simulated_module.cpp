#include "backends/hip/sim/simulated_module.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backends/hip/kernel_symbol.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace lockstep::sim {
namespace {

/// `extern __shared__ T name[];` has no definition on a GPU, so the host's linker needs one.
std::string define_dynamic_shared(const std::string& source) {
  std::vector<std::string> names;
  std::string definitions;
  constexpr std::string_view marker = "extern __shared__";
  for (size_t at = source.find(marker); at != std::string::npos; at = source.find(marker, at + 1)) {
    const size_t end = source.find_first_of("[;\n", at);
    if (end == std::string::npos || source[end] != '[') continue;
    const std::string name = split(split_words(source.substr(at, end - at)).back(), '*').back();
    if (contains(names, name)) continue;
    definitions += names.empty() ? fmt::format(
                                       "alignas(16) thread_local char lockstep_dynamic[1 << "
                                       "16] asm(\"{}\") __attribute__((used));\n",
                                       name)
                                 : fmt::format("asm(\".set {}, {}\");\n", name, names.front());
    names.push_back(name);
  }
  return definitions;
}

struct Segments {
  std::string_view path;
  MemoryRange image = {};
  MemoryRange thread_local_block = {};
};

Segments segments_of(const std::string& path) {
  Segments found{path};
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* data) {
        auto& segments = *static_cast<Segments*>(data);
        if (segments.path != object->dlpi_name) return 0;
        segments.image.begin = object->dlpi_addr;
        for (const auto& header : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          if (header.p_type == PT_LOAD) segments.image.bytes = header.p_vaddr + header.p_memsz;
          if (header.p_type != PT_TLS) continue;
          segments.thread_local_block = {reinterpret_cast<std::uintptr_t>(object->dlpi_tls_data),
                                         header.p_memsz};
        }
        return 1;
      },
      &found);
  return found;
}

}  // namespace

fs::path host_compiler() {
  const std::string chosen = environment("LOCKSTEP_SIM_CXX");
  const std::string name = chosen.empty() ? "g++" : chosen;
  const auto path = find_program(name);
  if (!path) {
    throw MissingDevice(fmt::format(
        "the simulator compiles kernels with {}, which was not found; install GCC 11 or later, or "
        "name it in LOCKSTEP_SIM_CXX",
        name));
  }
  return *path;
}

std::string compile_for_host(const std::string& source, const std::string& options) {
  const TemporaryDirectory folder;
  const fs::path input = folder.path() / "kernel.hip";
  const fs::path output = folder.path() / "kernel.so";
  write_file(input, source + define_dynamic_shared(source));
  Command command{split_words(fmt::format("{} {}", host_compiler_flags, options))};
  command.words.insert(command.words.begin(), host_compiler());
  command.words.insert(command.words.end(), {input, "-o", output, "-lgcc"});
  const auto [status, log] = run_command(command);
  if (status != 0) throw BuildError(log);
  return read_file(output);
}

SimulatedModule::SimulatedModule(std::string binary)
    : binary_(std::move(binary)),
      file_(memfd_create("lockstep-kernel", MFD_CLOEXEC)),
      path_(fmt::format("/proc/{}/fd/{}", getpid(), file_.get())) {
  file_.write_all(binary_, "a simulated kernel");
  void* library = dlopen(path_.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw BuildError(dlerror());
  library_.reset(library, dlclose);
  image_ = segments_of(path_).image;
}

void* SimulatedModule::entry_point(const std::string& kernel) const {
  void* entry = dlsym(library_.get(), kernel_symbol(binary_, kernel).c_str());
  if (entry == nullptr) throw BuildError("the program has no kernel named " + kernel);
  return entry;
}

MemoryRange SimulatedModule::connect(const LockstepCalls& calls) const {
  reinterpret_cast<void* (*)(const LockstepCalls*)>(dlsym(library_.get(), "lockstep_connect"))(
      &calls);
  return segments_of(path_).thread_local_block;
}

std::string SimulatedModule::source_line(const void* code) const {
  const std::string offset =
      fmt::format("{:#x}", reinterpret_cast<std::uintptr_t>(code) - 1 - image_.begin);
  if (find_program("addr2line")) {
    // Innermost first; the prelude's own lines would tell the kernel's author nothing.
    const auto frames = run_command({{"addr2line", "--inlines", "-e", path_, offset}}).output;
    for (const auto& frame : split(frames, '\n')) {
      if (!has_text(frame, ":") || has_text(frame, "lockstep/prelude.hip") ||
          has_text(frame, "lockstep/simulator.hip") || has_text(frame, "parameters:")) {
        continue;
      }
      return fs::path(frame.substr(0, frame.find(" (discriminator"))).filename();
    }
  }
  return "code offset " + offset;
}

}  // namespace lockstep::sim
