#include "support/build_identity.hpp"

#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <link.h>
#include <sys/stat.h>

#include "support/arithmetic.hpp"

namespace lockstep {
namespace {

std::string build_id_of(const dl_phdr_info& object) {
  for (const auto& segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers.
    const auto* notes = reinterpret_cast<const std::uint8_t*>(object.dlpi_addr + segment.p_vaddr);
    for (std::uint64_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
      const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(notes + at);
      const std::uint64_t contents = at + sizeof note + ceil_div(note.n_namesz, 4) * 4;
      at = contents + ceil_div(note.n_descsz, 4) * 4;
      if (note.n_type == NT_GNU_BUILD_ID && at <= segment.p_memsz) {
        return fmt::format("{:02x}", fmt::join(std::span(notes + contents, note.n_descsz), ""));
      }
    }
  }
  return "";
}

}  // namespace

std::string file_identity(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return "absent";
  return fmt::format("{}:{}:{}.{}", status.st_size, status.st_ino, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

bool has_changed_since(const fs::path& path, std::chrono::system_clock::time_point start) {
  using namespace std::chrono;
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return true;
  const auto changed = seconds(status.st_ctim.tv_sec) + nanoseconds(status.st_ctim.tv_nsec);
  // A time in the future comes from a file server's wrong clock.
  return changed > start.time_since_epoch() && changed <= system_clock::now().time_since_epoch();
}

std::map<std::string, std::string> loaded_libraries() {
  std::map<std::string, std::string> libraries;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* data) {
        const fs::path path = object->dlpi_name;
        const std::string name = path.filename();
        // Kernels that a CPU runtime or the simulator loaded are results, not tools.
        const bool is_tool = name.starts_with("lib") && !name.starts_with("liblockstep");
        if (is_tool) {
          const std::string id = build_id_of(*object);
          (*static_cast<decltype(libraries)*>(data))[path] = id.empty() ? file_identity(path) : id;
        }
        return 0;
      },
      &libraries);
  return libraries;
}

}  // namespace lockstep
