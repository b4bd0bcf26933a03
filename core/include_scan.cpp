#include "core/include_scan.hpp"

#include <fnmatch.h>

#include <deque>

#include "core/builtin_sources.hpp"
#include "support/interruption.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lockstep {
namespace {

/// Libraries such as CLBlast wrap a kernel's file in a raw string, so that C++ can include it. No
/// source has a line of only `R"(` before any code for another reason.
std::string without_raw_string_marks(std::string text) {
  auto lines = split(text, '\n');
  const auto is_code = [](const std::string& line) {
    return !trim(line).empty() && !trim(line).starts_with("//");
  };
  const auto first = std::ranges::find_if(lines, is_code);
  const auto last = std::find_if(lines.rbegin(), lines.rend(), is_code);
  if (first == lines.end() || trim(*first) != "R\"(" || trim(*last) != ")\"") return text;
  first->clear();
  last->clear();
  return join(lines, "\n");
}

/// Run-time compilers lack these headers, and the prelude stands in for them.
constexpr std::array runtime_headers = {"hip/hip_runtime.h", "hip/hip_fp16.h", "cuda_runtime.h",
                                        "cuda_fp16.h",       "stdint.h",       "cstdint",
                                        "stddef.h",          "cstddef"};

/// These rely on their place in the search path, so they are not copied.
bool is_installed_header(const std::string& path) {
  return path.starts_with("/usr/include/") || path.starts_with("/usr/local/cuda") ||
         path.starts_with("/opt/rocm");
}

/// Each "name" and <name>, with its marks.
std::vector<std::string_view> quoted_names(std::string_view line) {
  std::vector<std::string_view> names;
  for (size_t at = line.find_first_of("\"<"); at != std::string_view::npos;
       at = line.find_first_of("\"<", at + 1)) {
    const size_t end = line.find(line[at] == '<' ? '>' : '"', at + 1);
    if (end == std::string_view::npos) continue;
    names.push_back(line.substr(at, end + 1 - at));
    if (line[at] == '"') at = end;
  }
  return names;
}

class IncludeScanner {
 public:
  IncludeScanner(const ProgramSource& source, const DeviceInfo& device)
      : stubs_(source.stub_includes), device_(device) {}

  void search_in(const fs::path& folder) {
    std::error_code absent;
    const fs::path whole = fs::canonical(folder, absent);
    if (!absent && !is_installed_header(whole / "") && !contains(scan_.search_path, whole))
      scan_.search_path.push_back(whole);
  }

  void add_source(const std::string& name) {
    std::string text = without_raw_string_marks(read_text_file(name, largest_kernel_source));
    const fs::path path = fs::canonical(name);
    if (scan_.files.try_emplace(path, IncludeScan::File{name, std::move(text)}).second)
      waiting_.emplace_back(path, fs::canonical(fs::absolute(name).parent_path()));
  }

  /// For text that may define a macro as a header's name.
  void add_names_in(std::string_view text, const fs::path& folder) {
    for (const std::string_view name : quoted_names(text)) find_header(name, folder, false);
  }

  IncludeScan finish() {
    for (; !waiting_.empty(); waiting_.pop_front()) {
      throw_if_interrupted();
      const auto [path, folder] = waiting_.front();
      scan_file(scan_.files.at(path), folder);
    }
    return std::move(scan_);
  }

 private:
  void scan_file(IncludeScan::File& file, const fs::path& folder) {
    const std::string_view text = file.text;
    for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
      end = std::min(text.find('\n', begin), text.size());
      while (end < text.size() && end > begin && text[end - 1] == '\\')
        end = std::min(text.find('\n', end + 1), text.size());
      const std::string_view line = text.substr(begin, end - begin);
      const size_t mark = std::min(line.find('#'), line.find("%:"));
      if (mark < line.find("//")) scan_directive(file, line.substr(mark), folder);
    }
  }

  void scan_directive(IncludeScan::File& file, std::string_view line, const fs::path& folder) {
    constexpr std::string_view include = "include";
    const std::string_view words = trim(line.substr(1));
    const auto names = quoted_names(line);
    const bool is_plain = words.starts_with(include) && !names.empty() &&
                          trim(words.substr(include.size())).data() == names[0].data();
    if (!is_plain) {
      const std::string_view code = line.substr(0, line.find("//"));
      scan_.is_incomplete |=
          has_text(code, include) || has_text(code, "import") || has_text(code, "embed");
      return add_names_in(line, folder);
    }
    const auto offset = [&](const char* place) {
      return static_cast<size_t>(place - file.text.data());
    };
    const std::string_view quoted = names[0];
    const std::string name(quoted.substr(1, quoted.size() - 2));
    if (is_left_out(name)) {
      file.edits.push_back(
          {offset(line.data()), offset(quoted.data() + quoted.size()) - offset(line.data()), {}});
      return;
    }
    const auto header = find_header(quoted, folder, true);
    scan_.is_incomplete |= !header;
    if (header && !header->empty())
      file.edits.push_back({offset(quoted.data()), quoted.size(), *header});
  }

  [[nodiscard]] bool is_left_out(const std::string& name) const {
    const auto is_match = [&](const std::string& stub) {
      return fnmatch(stub.c_str(), name.c_str(), 0) == 0;
    };
    return std::ranges::any_of(stubs_, is_match) ||
           (!device_.has_runtime_headers && contains(runtime_headers, name));
  }

  /// The header's canonical path, which is empty for a built-in one. Nothing if it is not found.
  std::optional<fs::path> find_header(std::string_view quoted, const fs::path& own_folder,
                                      bool is_include) {
    const std::string name(quoted.substr(1, quoted.size() - 2));
    if (auto builtin = builtin_source(name, device_.language)) {
      scan_.builtins[name] = std::move(*builtin);
      return fs::path();
    }
    std::vector<fs::path> folders = scan_.search_path;
    folders.insert(quoted[0] == '"' ? folders.begin() : folders.end(), own_folder);
    std::error_code absent;
    for (const fs::path& folder : folders) {
      if (!fs::is_regular_file(folder / name, absent)) continue;
      const fs::path path = fs::canonical(folder / name);
      if (is_installed_header(path) || !add_header(path, folder / name, is_include)) break;
      return path;
    }
    return std::nullopt;
  }

  bool add_header(const fs::path& path, const fs::path& as_named, bool is_include) {
    if (!scan_.files.contains(path)) {
      try {
        scan_.files[path] = {path, read_text_file(path, largest_kernel_source)};
      } catch (const UsageError&) {
        // A macro may also name a file of data.
        if (is_include) throw;
        return false;
      }
      waiting_.emplace_back(path, fs::canonical(as_named.parent_path()));
    }
    scan_.files.at(path).is_included = true;
    if (as_named.lexically_normal() != path) scan_.aliases[as_named.lexically_normal()] = path;
    return true;
  }

  const std::vector<std::string>& stubs_;
  const DeviceInfo& device_;
  IncludeScan scan_;
  std::deque<std::pair<fs::path, fs::path>> waiting_;  ///< files to scan, each with its folder
};

}  // namespace

bool names_input_files(const std::vector<std::string>& options) {
  return std::ranges::any_of(options, [](const std::string& option) {
    return option.starts_with('@') ||
           (option.starts_with('-') && !option.starts_with("-I") &&
            (has_text(option, "-include") || has_text(option, "-imacros")));
  });
}

IncludeScan scan_includes(const ProgramSource& source, const std::vector<std::string>& users_files,
                          const std::vector<std::string>& options, const DeviceInfo& device) {
  IncludeScanner scanner(source, device);
  for (const fs::path& folder : source.include_paths) scanner.search_in(folder);
  for (size_t index = 0; index < options.size(); ++index) {
    if (!options[index].starts_with("-I")) continue;
    const bool is_apart = options[index] == "-I" && index + 1 < options.size();
    scanner.search_in(is_apart ? options[++index] : options[index].substr(2));
  }
  for (const std::string& file : users_files) scanner.search_in(fs::absolute(file).parent_path());
  for (const std::string& file : users_files) scanner.add_source(file);
  scanner.add_names_in(source.parameters + join(options, " "),
                       fs::absolute(users_files.at(0)).parent_path());
  return scanner.finish();
}

}  // namespace lockstep
