#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace lockstep {

namespace fs = std::filesystem;

/// An owned file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  /// Throws a SystemError that names `what` unless every byte is written.
  void write_all(std::string_view bytes, const std::string& what) const;

 private:
  int number_ = -1;
};

/// Throws a UsageError that names the file and the cause.
std::string read_file(const fs::path& path);
/// Also if it is larger than `largest`, and then a regular file is not read at all.
std::string read_file(const fs::path& path, std::uintmax_t largest);
void make_directories(const fs::path& path);

/// The descriptor of this process that a path such as /dev/stdout or /dev/fd/5 stands for.
std::optional<int> descriptor_named(fs::path path);

/// Builds a file beside its destination and renames it on `commit`, so that a crash or a full
/// disk leaves the previous version whole. The new version keeps the old one's mode. A device, a
/// pipe or an open descriptor is written in place.
class AtomicFile {
 public:
  explicit AtomicFile(fs::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  /// Does all that can fail for lack of room. Call it on each of several files that belong
  /// together, and only then commit them.
  void finish();
  void commit();
  /// Does not wait for the disk, so a crash of the machine may damage the new version.
  void commit_without_sync();

 private:
  void flush();

  fs::path path_;
  fs::path draft_;  ///< empty if the file is written in place
  Descriptor file_;
  std::string pending_;
};

void write_file(const fs::path& path, std::string_view bytes);
/// For a temporary file, or one in a cache that checks its entries. It does not wait for the disk.
void write_disposable_file(const fs::path& path, std::string_view bytes);

/// A fresh folder that is removed with this object.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The text for the current `errno`.
std::string system_message();
/// The variable's value, or an empty string.
std::string environment(const char* name);

}  // namespace lockstep
