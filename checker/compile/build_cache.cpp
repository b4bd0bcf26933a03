#include "checker/compile/build_cache.hpp"

#include "support/build_identity.hpp"
#include "support/text.hpp"

namespace lockstep::checker {

std::vector<fs::path> read_dependencies(const fs::path& rules) {
  const std::string text = read_file(rules) + "\n";
  std::vector<fs::path> files;
  std::string word;
  for (size_t at = text.find(": ") + 1; at < text.size(); ++at) {
    const std::string_view next = std::string_view(text).substr(at, 2);
    if (next == "\\ " || next == "\\#" || next == "$$") {
      word += text[++at];
    } else if (next != "\\\n" && text[at] != ' ' && text[at] != '\n') {
      word += text[at];
    } else if (!word.empty()) {
      files.emplace_back(std::exchange(word, ""));
    }
  }
  return files;
}

std::string stamp_of(const std::vector<fs::path>& files) {
  std::string stamp;
  for (const fs::path& file : files) stamp += file_identity(file) + " " + file.string() + "\n";
  return stamp;
}

bool is_current(std::string_view stamp) {
  return std::ranges::all_of(split(stamp, '\n'), [](const std::string& line) {
    const size_t space = line.find(' ');
    return line.empty() || line.substr(0, space) == file_identity(line.substr(space + 1));
  });
}

// An entry is the note, the stamp of the files and the output, with a zero byte between them.

std::optional<Built> BuildCache::load(const std::string& recipe) const {
  const auto entry = cache_.load(cache_.key_of_text(recipe));
  if (!entry) return std::nullopt;
  const size_t note_end = entry->find('\0');
  const size_t stamp_end = entry->find('\0', note_end + 1);
  const auto stamp = std::string_view(*entry).substr(note_end + 1, stamp_end - note_end - 1);
  if (!is_current(stamp)) return std::nullopt;
  Built built{entry->substr(stamp_end + 1), entry->substr(0, note_end)};
  for (const std::string& line : split(stamp, '\n')) {
    if (!line.empty()) built.files.emplace_back(line.substr(line.find(' ') + 1));
  }
  return built;
}

void BuildCache::store(const std::string& recipe, const Built& built) const {
  cache_.store(cache_.key_of_text(recipe),
               built.note + '\0' + stamp_of(built.files) + '\0' + built.output);
}

}  // namespace lockstep::checker
