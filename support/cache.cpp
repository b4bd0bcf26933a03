#include "support/cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <mutex>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

std::uintmax_t cache_limit() {
  constexpr std::uintmax_t usual_mib = 1024;
  const std::string chosen = environment("LOCKSTEP_CACHE_MIB");
  if (chosen.empty()) return usual_mib << 20U;
  if (!is_digits(chosen) || chosen.size() > 9)
    throw UsageError("LOCKSTEP_CACHE_MIB takes a whole number, not " + chosen);
  return std::stoull(chosen) << 20U;
}

/// The user may have pointed the cache at a folder that holds other things too.
bool is_cache_entry(const fs::directory_entry& entry) {
  constexpr size_t hash_digits = 32;
  std::error_code gone;
  const std::string name = entry.path().filename();
  if (name.size() < hash_digits || entry.is_symlink(gone)) return false;
  const std::string prefix = name.substr(0, name.size() - hash_digits);
  return name.find_first_not_of("0123456789abcdef", prefix.size()) == std::string::npos &&
         (entry.is_directory(gone) ? prefix == "checker-headers-" || prefix == "sources-"
                                   : prefix.empty());
}

std::uintmax_t bytes_under(const fs::directory_entry& entry) {
  std::error_code gone;
  if (entry.is_symlink(gone)) return 0;
  if (!entry.is_directory(gone)) {
    const std::uintmax_t bytes = entry.file_size(gone);
    return gone ? 0 : bytes;
  }
  std::uintmax_t bytes = 0;
  for (const auto& inner : fs::directory_iterator(entry, gone)) bytes += bytes_under(inner);
  return bytes;
}

void trim_cache(std::uintmax_t limit) {
  struct Entry {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::uintmax_t total = 0;
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator(cache_directory(), gone)) {
    if (!is_cache_entry(entry)) continue;
    entries.push_back({entry.last_write_time(gone), bytes_under(entry), entry.path()});
    total += entries.back().bytes;
  }
  std::ranges::sort(entries, {}, &Entry::used);
  for (const Entry& entry : entries) {
    if (total <= limit) return;
    const Descriptor holder(open(entry.path.c_str(), O_RDONLY | O_CLOEXEC));
    if (flock(holder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) continue;
    fs::remove_all(entry.path, gone);
    total -= entry.bytes;
  }
}

}  // namespace

fs::path cache_directory() {
  if (const auto chosen = environment("LOCKSTEP_CACHE_DIR"); !chosen.empty()) return chosen;
  if (const auto xdg = environment("XDG_CACHE_HOME"); !xdg.empty())
    return fs::path(xdg) / "lockstep";
  if (const auto home = environment("HOME"); !home.empty())
    return fs::path(home) / ".cache/lockstep";
  return {};
}

void mark_cache_entry_used(const fs::path& entry) {
  utimensat(AT_FDCWD, entry.c_str(), nullptr, 0);
}

void note_cache_growth(std::uintmax_t bytes) {
  static std::mutex mutex;
  // Looking over the cache takes a while, so a process does it once and then after each sixteenth.
  static std::uintmax_t room = 0;
  const std::lock_guard lock(mutex);
  if (bytes < room) {
    room -= bytes;
    return;
  }
  room = cache_limit() / 16;
  trim_cache(cache_limit() - room);
}

CacheFolder::CacheFolder(const std::string& name, bool use_cache) {
  if (use_cache && !cache_directory().empty() && hold(fs::absolute(cache_directory() / name)))
    return;
  if (!hold(fs::absolute(temporary_.emplace().path() / name)))
    throw SystemError("cannot create " + path_.string() + ": " + system_message());
}

bool CacheFolder::hold(const fs::path& folder) {
  path_ = folder;
  std::error_code unusable;
  fs::create_directories(folder, unusable);
  holder_ = Descriptor(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  flock(holder_.get(), LOCK_SH);
  mark_cache_entry_used(folder);
  // This also fails if another process removed the folder just before the lock was had.
  return access(folder.c_str(), W_OK) == 0;
}

Descriptor CacheFolder::lock_for_writing() const {
  Descriptor lock(open((path_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  while (flock(lock.get(), LOCK_EX) != 0 && errno == EINTR) continue;
  return lock;
}

}  // namespace lockstep
