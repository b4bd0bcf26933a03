#include "core/kernel_cache.hpp"

#include <fmt/format.h>

#include <random>

#include "support/build_identity.hpp"
#include "support/cache.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

// An entry is a checksum line, a line "identity path" for each late library, an empty line, and
// the binary.

namespace lockstep {
namespace {

/// Begins the key of a build that is never stored.
constexpr const char* unkept = "once";

/// Keys also reach drivers' own caches, and one never seen before misses there too.
std::string never_seen() {
  std::random_device entropy;
  return fmt::format("{} {}", entropy(), entropy());
}

}  // namespace

KernelCache::KernelCache(const DeviceInfo& device, const DeviceOptions& options,
                         const std::vector<fs::path>& programs)
    : folder_(options.use_cache ? cache_directory() : fs::path()),
      libraries_(loaded_libraries()),
      toolchain_(fmt::format("{}\n{}\n{}\n{}\n", device.name, device.platform, device.architecture,
                             device.driver)) {
  for (const auto& [path, id] : libraries_) toolchain_ += id + "\n";
  for (const auto& program : programs) toolchain_ += file_identity(program) + "\n";
  if (!options.use_cache) toolchain_ += never_seen();
}

std::string KernelCache::key(const CompilerInput& input, const std::string& settings) const {
  if (input.reads_unknown_files) return unkept + hash_text(never_seen());
  return key_of_text(settings + "\n" + input.digest());
}

std::string KernelCache::key_of_text(const std::string& text) const {
  return hash_text(toolchain_ + text);
}

std::optional<std::string> KernelCache::load(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  std::string entry;
  try {
    entry = read_file(folder_ / key);
  } catch (const Error&) {
    return std::nullopt;
  }
  std::string_view rest = entry;
  const auto take_line = [&] {
    std::string line = first_line(rest);
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    return line;
  };
  const std::string checksum = take_line();
  if (checksum != hash_text(key + std::string(rest))) return std::nullopt;
  for (std::string line = take_line(); !line.empty(); line = take_line()) {
    const size_t space = line.find(' ');
    if (line.substr(0, space) != file_identity(line.substr(space + 1))) return std::nullopt;
  }
  mark_cache_entry_used(folder_ / key);
  return std::string(rest);
}

void KernelCache::store(const std::string& key, const std::string& binary) const {
  if (folder_.empty() || key.starts_with(unkept)) return;
  std::string body;
  for (const auto& [path, id] : loaded_libraries()) {
    if (!libraries_.contains(path)) body += fmt::format("{} {}\n", file_identity(path), path);
  }
  body += "\n" + binary;
  try {
    make_directories(folder_);
    write_disposable_file(folder_ / key, hash_text(key + body) + "\n" + body);
  } catch (const Error&) {
    return;
  }
  note_cache_growth(body.size());
}

std::string KernelCache::load_or_build(const std::string& key,
                                       const std::function<std::string()>& build) const {
  if (auto binary = load(key)) return std::move(*binary);
  std::string binary = build();
  store(key, binary);
  return binary;
}

}  // namespace lockstep
