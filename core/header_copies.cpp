#include "core/header_copies.hpp"

#include <fmt/format.h>

#include <fstream>

#include "core/builtin_sources.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

// In the folder, `tree` has each header under its original's whole path. `own` has the built-in
// files. `copied-N` and `original-N` link to folder N of the search path, since some drivers take
// no blank in an option.

namespace lockstep {
namespace {

fs::path copy_of(const fs::path& root, const fs::path& original) {
  return root / "tree" / original.relative_path();
}

/// Paths to other copies start from `root`.
std::string edited_text(const IncludeScan::File& file, const fs::path& root) {
  std::string text = line_mark(1, file.name);
  size_t done = 0;
  for (const auto& [begin, size, header] : file.edits) {
    text.append(file.text, done, begin - done);
    if (!header.empty()) text += '"' + copy_of(root, header).string() + '"';
    done = begin + size;
  }
  return text.append(file.text, done) + "\n";
}

}  // namespace

HeaderCopies::HeaderCopies(IncludeScan scan, bool use_cache) : scan_(std::move(scan)) {
  std::string contents;
  for (const auto& [path, file] : scan_.files) {
    if (file.is_included) contents += path.string() + edited_text(file, "");
  }
  for (const auto& [name, text] : scan_.builtins) contents += name + text;
  if (contents.empty() && !scan_.is_incomplete) return;
  for (const auto& [alias, path] : scan_.aliases) contents += alias.string() + path.string();
  for (const fs::path& folder : scan_.search_path) contents += folder.string() + "\n";

  const CacheFolder& folder = folder_.emplace("sources-" + hash_text(contents), use_cache);
  const Descriptor lock = folder.lock_for_writing();
  // It holds the folder's path, since the copies do.
  const fs::path stamp = folder.path() / "complete";
  if (fs::exists(stamp) && read_file(stamp) == folder.path()) return;
  write_copies(folder.path());
  write_file(stamp, folder.path().string());
  note_cache_growth(contents.size());
}

void HeaderCopies::write_copies(const fs::path& root) const {
  // The stamp is written after all of these, so none needs to be replaced atomically.
  const auto write = [](const fs::path& path, const std::string& text) {
    fs::create_directories(path.parent_path());
    if (!(std::ofstream(path) << text << std::flush))
      throw SystemError(fmt::format("cannot write {}: {}", path.string(), system_message()));
  };
  for (const auto& [alias, path] : scan_.aliases)
    write(copy_of(root, alias), fmt::format("#include \"{}\"\n", copy_of(root, path).string()));
  for (const auto& [path, file] : scan_.files) {
    if (file.is_included) write(copy_of(root, path), edited_text(file, root));
  }
  for (const auto& [name, text] : scan_.builtins) write(root / "own" / name, text);
  const auto link = [&](const fs::path& target, const std::string& name) {
    fs::remove(root / name);
    fs::create_directory_symlink(target, root / name);
  };
  for (size_t index = 0; index < scan_.search_path.size(); ++index) {
    const fs::path& original = scan_.search_path[index];
    fs::create_directories(copy_of(root, original));
    link(copy_of("", original), fmt::format("copied-{}", index));
    if (scan_.is_incomplete) link(original, fmt::format("original-{}", index));
  }
}

std::vector<std::string> HeaderCopies::with_search_path(
    const std::vector<std::string>& options) const {
  std::vector<std::string> words;
  const auto add = [&](const std::string& name) {
    words.push_back("-I" + (folder() / name).string());
  };
  if (!scan_.builtins.empty()) add("own");
  for (size_t index = 0; scan_.is_incomplete && index < scan_.search_path.size(); ++index) {
    add(fmt::format("copied-{}", index));
    add(fmt::format("original-{}", index));
  }
  // The user's own folders are among those already.
  for (size_t index = 0; index < options.size(); ++index) {
    const bool is_apart = options[index] == "-I" && index + 1 < options.size();
    const std::string option = is_apart ? "-I" + options[++index] : options[index];
    std::error_code absent;
    if (!option.starts_with("-I") ||
        !contains(scan_.search_path, fs::canonical(option.substr(2), absent)))
      words.push_back(option);
  }
  return words;
}

std::string HeaderCopies::text_of_source(const std::string& name) const {
  const fs::path path = fs::canonical(name);
  const IncludeScan::File& file = scan_.files.at(path);
  // `#pragma once` must see one file, whether it is listed or included.
  if (file.is_included) return fmt::format("#include \"{}\"\n", copy_of(folder(), path).string());
  return edited_text(file, folder());
}

std::string HeaderCopies::text_of_headers() const {
  std::string text;
  for (const auto& entry : scan_.files) {
    if (entry.second.is_included) text += entry.second.text + "\n";
  }
  return text;
}

}  // namespace lockstep
