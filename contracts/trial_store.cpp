#include "contracts/trial_store.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <fstream>
#include <thread>

#include "support/hash.hpp"

namespace lockstep {
namespace {

/// An entry is a folder with a file NAME.TYPE for each array. This file is written last.
constexpr const char* origin_file = "origin";

void write_entry_file(const fs::path& path, std::string_view bytes) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  file.write_all(bytes, path);
}

}  // namespace

void read_items(const fs::path& file, const HostArray& items) {
  std::ifstream stream(file, std::ios::binary);
  stream.read(reinterpret_cast<char*>(items.bytes().data()),
              static_cast<std::streamsize>(items.bytes().size()));
  if (!stream) throw SystemError("cannot read " + file.string());
}

fs::path TrialStore::path_of(const std::string& key) const { return work_.folder / hash_text(key); }

bool TrialStore::has(const std::string& key) const {
  return fs::exists(path_of(key) / origin_file);
}

Descriptor TrialStore::lock(const std::string& key) const {
  const fs::path path = path_of(key) += ".lock";
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (file.get() < 0) throw SystemError("cannot write " + path.string() + ": " + system_message());
  while (flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    work_.on_wait();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return file;
}

TrialStore::Entry TrialStore::get(const std::string& key, bool may_be_made_again,
                                  const std::function<Entry()>& make) const {
  const Descriptor held = lock(key);
  const fs::path folder = path_of(key);
  if (has(key)) {
    Entry entry{{}, read_file(folder / origin_file)};
    for (const auto& file : fs::directory_iterator(folder)) {
      if (!file.path().has_extension()) continue;
      const ElementType type = parse_element_type(file.path().extension().string().substr(1));
      read_items(file, entry.arrays[file.path().stem()] = {type, file.file_size() / size_of(type)});
    }
    return entry;
  }
  Entry entry = make();
  u64 bytes = 0;
  for (const auto& array : entry.arrays) bytes += array.second.bytes().size();
  constexpr u64 largest_kept = 1 << 30;
  if (may_be_made_again &&
      bytes > std::min<u64>(largest_kept, fs::space(work_.folder).available / 16))
    return entry;
  fs::create_directory(folder);
  for (const auto& [name, items] : entry.arrays)
    write_entry_file(folder / (name + "." + name_of(items.type())), as_text(items.bytes()));
  write_entry_file(folder / "draft", entry.origin);
  fs::rename(folder / "draft", folder / origin_file);
  return entry;
}

}  // namespace lockstep
