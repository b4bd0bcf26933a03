#include "runner/providers/kernel_files.hpp"

#include <set>

#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lockstep {
namespace {

/// Follows links, and enters each folder once.
void gather_descriptions(const fs::path& folder, std::set<fs::path>& entered,
                         std::set<std::string>& found) {
  if (!entered.insert(fs::canonical(folder)).second) return;
  std::error_code error;
  std::set<fs::path> entries(fs::directory_iterator(folder, error), {});
  if (error) throw UsageError("cannot read " + folder.string() + ": " + error.message());
  for (const fs::path& entry : entries) {
    const std::string name = lower_case(entry.filename().string());
    if (name.starts_with('.')) continue;
    if (!fs::exists(entry, error))
      throw UsageError(entry.string() +
                       " is a link that leads nowhere, so the kernels behind it cannot be checked");
    if (fs::is_directory(entry)) {
      gather_descriptions(entry, entered, found);
    } else if (name.ends_with(".json") && is_meant_as_description(entry)) {
      found.insert(entry);
    }
  }
}

std::set<std::string> descriptions_under(const fs::path& folder) {
  std::set<fs::path> entered;
  std::set<std::string> found;
  gather_descriptions(folder, entered, found);
  if (found.empty())
    throw UsageError(
        folder.string() +
        ": no kernel description is under this folder; `lockstep init FILE` drafts one");
  return found;
}

std::string last_parts(const fs::path& file, size_t count) {
  const auto parts = split(fs::absolute(file).lexically_normal().replace_extension().string(), '/');
  return join(std::span(parts).last(std::min(count, parts.size())), "/");
}

}  // namespace

bool is_contract_file(const fs::path& file) {
  return lower_case(file.string()).ends_with(".contract.json");
}

bool is_meant_as_description(const fs::path& file) {
  if (is_contract_file(file)) return false;
  // Two of these, so that one misspelt key is an error, and not a file that is passed over.
  const std::string text = read_text_file(file);
  constexpr std::array keys = {"\"suite\"", "\"contract\"", "\"sources\"", "\"launches\""};
  return std::ranges::count_if(keys, [&](const char* key) { return has_text(text, key); }) >= 2;
}

std::vector<std::string> expand_kernel_folders(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    std::error_code absent;
    for (const std::string& file :
         fs::is_directory(path, absent) ? descriptions_under(path) : std::set{path}) {
      if (seen.insert(fs::weakly_canonical(fs::absolute(file).parent_path()) /
                      fs::path(file).filename())
              .second)
        files.push_back(file);
    }
  }
  return files;
}

std::string distinct_stem(const fs::path& file, const std::vector<fs::path>& others) {
  for (size_t count = 1;; ++count) {
    std::string own = last_parts(file, count);
    const auto is_same = [&](const fs::path& other) { return last_parts(other, count) == own; };
    if (std::ranges::none_of(others, is_same)) return own;
    // They differ only in their extensions.
    if (own.starts_with('/')) return file.stem();
  }
}

}  // namespace lockstep
