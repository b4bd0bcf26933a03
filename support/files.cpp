#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <tuple>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

[[noreturn]] void fail_to_write(const std::string& what) {
  throw SystemError(fmt::format("cannot write {}: {}", what, system_message()));
}

}  // namespace

std::string system_message() { return std::generic_category().message(errno); }

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

void Descriptor::write_all(std::string_view bytes, const std::string& what) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(number_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_to_write(what);
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
}

std::string read_file(const fs::path& path) { return read_file(path, ~std::uintmax_t{0}); }

std::string read_file(const fs::path& path, std::uintmax_t largest) {
  const auto require_size = [&](std::uintmax_t size) {
    if (size <= largest) return;
    throw UsageError(fmt::format("{}: such a file is limited to {}", path.string(),
                                 format_bytes(static_cast<double>(largest))));
  };
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string contents;
  std::error_code unknown_size;
  if (const auto size = fs::file_size(path, unknown_size); !unknown_size) {
    require_size(size);
    contents.reserve(size);
  }
  std::array<char, 1 << 16> block{};
  while (file.get() >= 0) {
    const ssize_t got = read(file.get(), block.data(), block.size());
    if (got == 0) return contents;
    if (got < 0 && errno != EINTR) break;
    if (got > 0) contents.append(block.data(), static_cast<size_t>(got));
    require_size(contents.size());
  }
  throw UsageError(fmt::format("cannot read {}: {}", path.string(), system_message()));
}

void make_directories(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw UsageError(fmt::format("cannot create {}: {}", path.string(), error.message()));
}

std::optional<int> descriptor_named(fs::path path) {
  constexpr int most_links = 40;
  std::error_code unknown;
  for (int links = 0; links < most_links; ++links) {
    const fs::path folder = fs::absolute(path, unknown).parent_path();
    const std::string name = path.filename();
    if (is_digits(name) && name.size() < 10 && fs::equivalent(folder, "/proc/self/fd", unknown))
      return std::stoi(name);
    if (!fs::is_symlink(path, unknown)) break;
    path = folder / fs::read_symlink(path, unknown);
  }
  return std::nullopt;
}

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)) {
  static std::atomic<unsigned> drafts = 0;
  std::error_code ignored;
  if (const auto open_already = descriptor_named(path_)) {
    file_ = Descriptor(fcntl(*open_already, F_DUPFD_CLOEXEC, 0));
  } else if (fs::is_other(path_, ignored)) {
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    if (fs::is_symlink(path_, ignored)) path_ = fs::weakly_canonical(path_);
    draft_ = fmt::format("{}.{}-{}.draft", path_.string(), getpid(), drafts++);
    file_ = Descriptor(open(draft_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (struct stat old{}; file_.get() >= 0 && stat(path_.c_str(), &old) == 0) {
      // Only root may keep another user's file theirs.
      std::ignore = fchown(file_.get(), old.st_uid, old.st_gid);
      fchmod(file_.get(), old.st_mode);
    }
  }
  if (file_.get() < 0) fail_to_write(path_);
}

AtomicFile::~AtomicFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  constexpr size_t block = 1 << 20;
  if (pending_.size() + bytes.size() > block) flush();
  if (bytes.size() > block) {
    file_.write_all(bytes, path_);
  } else {
    pending_ += bytes;
  }
}

void AtomicFile::flush() {
  file_.write_all(pending_, path_);
  pending_.clear();
}

void AtomicFile::finish() {
  flush();
  // Some file systems only report a full disk here.
  if (!draft_.empty() && fdatasync(file_.get()) != 0) fail_to_write(path_);
}

void AtomicFile::commit() {
  finish();
  commit_without_sync();
}

void AtomicFile::commit_without_sync() {
  flush();
  if (!draft_.empty() && rename(draft_.c_str(), path_.c_str()) != 0) fail_to_write(path_);
  draft_.clear();
}

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

void write_disposable_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit_without_sync();
}

TemporaryDirectory::TemporaryDirectory() {
  std::error_code unusable;
  std::string pattern = fs::temp_directory_path(unusable) / "lockstep-XXXXXX";
  if (unusable)
    throw SystemError("cannot use the temporary folder, $TMPDIR: " + unusable.message());
  if (mkdtemp(pattern.data()) == nullptr) fail_to_write(pattern);
  path_ = pattern;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace lockstep
