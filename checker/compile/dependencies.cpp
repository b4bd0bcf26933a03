#include "checker/compile/dependencies.hpp"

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

}  // namespace lockstep::checker
