#include "core/builtin_sources.hpp"

#include <fmt/format.h>

#include "support/embedded.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

constexpr std::string_view builtin_folder = "lockstep/";

std::optional<std::string> written_out(const std::string& name, Language language) {
  const auto contents = embedded_file(std::string_view(name).substr(builtin_folder.size()));
  if (!contents) return std::nullopt;
  constexpr std::string_view include = "#include \"";
  const auto lines = split(*contents, '\n');
  std::string text = line_mark(1, name);
  for (size_t index = 0; index < lines.size(); ++index) {
    const std::string& line = lines[index];
    const auto included =
        line.starts_with(include) ? builtin_source(split(line, '"')[1], language) : std::nullopt;
    text += included ? *included : line == "#pragma once" ? "\n" : line + "\n";
    // A skipped branch hides the marks inside it, but the lines that were added to it still count.
    if (included || line.starts_with("#endif") || line.starts_with("#el"))
      text += line_mark(index + 2, name);
  }
  if (!contains(lines, "#pragma once")) return text;
  return fmt::format("#ifndef ONCE_{0:x}\n#define ONCE_{0:x}\n{1}#endif\n", hash_number(name),
                     text);
}

}  // namespace

std::optional<std::string> builtin_source(std::string name, Language language) {
  if (!name.starts_with(builtin_folder)) return std::nullopt;
  const std::string extension = language == Language::hip ? ".hip" : ".cl";
  if (name.ends_with(extension)) name.resize(name.size() - extension.size());
  for (const std::string& own : {name, name + extension}) {
    if (auto text = written_out(own, language)) return text;
  }
  const auto shared = written_out(name + ".inc", language);
  if (!shared) return std::nullopt;
  return written_out("lockstep/vendor" + extension, language).value() + *shared;
}

std::string line_mark(size_t line, const std::string& file) {
  return fmt::format("#line {} \"{}\"\n", line,
                     join(split(join(split(file, '\\'), R"(\\)"), '"'), R"(\")"));
}

}  // namespace lockstep
