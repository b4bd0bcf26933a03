#include "core/kernel_source.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include "core/kernel_alias.hpp"
#include "support/embedded.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lockstep {
namespace {

constexpr std::string_view builtin_folder = "lockstep/";

/// Run-time compilers lack these headers, and the prelude stands in for them.
constexpr std::array replaced_headers = {"hip/hip_runtime.h", "hip/hip_fp16.h", "cuda_runtime.h",
                                         "cuda_fp16.h",       "stdint.h",       "cstdint",
                                         "stddef.h",          "cstddef"};

/// What follows `#name` if `line` is that directive.
std::optional<std::string_view> directive(std::string_view line, std::string_view name) {
  line = trim(line);
  if (!line.starts_with('#')) return std::nullopt;
  line = trim(line.substr(1));
  if (!line.starts_with(name)) return std::nullopt;
  return trim(line.substr(name.size()));
}

std::optional<std::string> included_name(std::string_view line) {
  const auto rest = directive(line, "include");
  if (!rest || !(rest->starts_with('"') || rest->starts_with('<'))) return std::nullopt;
  return std::string(rest->substr(1, rest->find_first_of("\">", 1) - 1));
}

/// Whether a block comment is open after `line`, given whether one was before it.
bool ends_in_comment(std::string_view line, bool in_comment) {
  bool in_string = false;
  for (size_t at = 0; at < line.size(); ++at) {
    const std::string_view next = line.substr(at, 2);
    if (in_string) {
      in_string = line[at] != '"';
      if (line[at] == '\\') ++at;
    } else if (next == (in_comment ? "*/" : "/*")) {
      in_comment = !in_comment;
      ++at;
    } else if (!in_comment) {
      if (next == "//") break;
      in_string = line[at] == '"';
    }
  }
  return in_comment;
}

class Expander {
 public:
  Expander(const std::vector<fs::path>& include_paths, const std::vector<std::string>& stubs,
           const DeviceInfo& device)
      : include_paths_(include_paths),
        stubs_(stubs),
        extension_(device.language == Language::hip ? ".hip" : ".cl"),
        has_real_headers_(device.is_simulated() && device.language == Language::hip) {}

  std::string text;

  void add_file(const std::string& name) {
    if (contains(open_files_, name)) return;  // A cycle, which the header's guard would end.
    open_files_.push_back(name);
    add_lines(name, split(load(name), '\n'));
    open_files_.pop_back();
  }

  /// "lockstep/NAME", with or without the language's extension, is the backend's own file if it
  /// has one. Otherwise it is the shared file, after the dialect that that is written in.
  bool add_builtin(std::string name) {
    if (name.ends_with(extension_)) name.resize(name.size() - extension_.size());
    for (const std::string& own : {name, name + extension_}) {
      if (!builtin(own)) continue;
      add_file(own);
      return true;
    }
    if (!builtin(name + ".inc")) return false;
    add_file(std::string(builtin_folder) + "vendor" + extension_);
    add_file(name + ".inc");
    return true;
  }

 private:
  static std::optional<std::string_view> builtin(std::string_view name) {
    if (!name.starts_with(builtin_folder)) return std::nullopt;
    return embedded_file(name.substr(builtin_folder.size()));
  }

  static std::string load(const std::string& name) {
    const auto contents = builtin(name);
    return contents ? std::string(*contents) : read_text_file(name, largest_kernel_source);
  }

  void mark(size_t line, const std::string& name) { text += line_mark(line, name); }

  void add_lines(const std::string& name, const std::vector<std::string>& lines) {
    const auto is_once = [](const std::string& line) {
      return directive(line, "pragma") == "once";
    };
    const bool once = std::any_of(lines.begin(), lines.end(), is_once);
    if (once) text += fmt::format("#ifndef ONCE_{0:x}\n#define ONCE_{0:x}\n", hash_number(name));
    mark(1, name);
    bool in_comment = false;
    bool has_included = false;
    for (size_t index = 0; index < lines.size(); ++index) {
      const std::string& line = lines[index];
      const bool is_code = !in_comment;
      in_comment = ends_in_comment(line, in_comment);
      const auto header = is_code ? included_name(line) : std::nullopt;
      if (header && add_header(*header, name)) {
        has_included = true;
        mark(index + 2, name);
        if (in_comment) text += "/* ";
        continue;
      }
      text += is_code && is_once(line) ? "\n" : line + "\n";
      // A skipped branch hides the marks inside it, but its added lines still count.
      const bool ends_branch = directive(line, "endif") || directive(line, "el");
      if (has_included && is_code && ends_branch && !in_comment && !trim(line).ends_with('\\')) {
        mark(index + 2, name);
      }
    }
    if (once) text += "#endif\n";
  }

  /// False leaves the line to the compiler, which complains only if its branch is live.
  bool add_header(const std::string& header, const fs::path& includer) {
    const auto is_match = [&](const std::string& stub) {
      return fnmatch(stub.c_str(), header.c_str(), 0) == 0;
    };
    if (std::ranges::any_of(stubs_, is_match)) return true;
    if (contains(replaced_headers, header)) return !has_real_headers_;
    if (add_builtin(header)) return true;
    std::vector<fs::path> folders = {includer.parent_path()};
    folders.insert(folders.end(), include_paths_.begin(), include_paths_.end());
    const auto holds_header = [&](const fs::path& folder) {
      std::error_code ignored;
      return fs::is_regular_file(folder / header, ignored);
    };
    const auto folder = std::find_if(folders.begin(), folders.end(), holds_header);
    if (folder == folders.end()) return false;
    add_file(fs::weakly_canonical(*folder / header));
    return true;
  }

  const std::vector<fs::path>& include_paths_;
  const std::vector<std::string>& stubs_;
  std::string extension_;
  bool has_real_headers_;
  std::vector<std::string> open_files_;
};

std::string target_macros(const DeviceInfo& device, u64 group_size) {
  return fmt::format(
      "#define WAVE_WIDTH {}\n#define LOCKSTEP_GROUP_SIZE {}\n#define LOCKSTEP_SM {}\n"
      "#define LOCKSTEP_SIMULATOR {:d}\n#define LOCKSTEP_FP16 {:d}\n#define LOCKSTEP_FP64 {:d}\n"
      "#define LOCKSTEP_ATOMICS64 {:d}\n#define LOCKSTEP_OCLGRIND {:d}\n",
      device.wave_width, group_size, device.nvidia_capability(), device.kind == DeviceKind::checker,
      device.has(feature::fp16), device.has(feature::fp64), device.has(feature::atomics64),
      device.is_oclgrind());
}

}  // namespace

std::string line_mark(size_t line, const std::string& file) {
  return fmt::format("#line {} \"{}\"\n", line,
                     join(split(join(split(file, '\\'), R"(\\)"), '"'), R"(\")"));
}

bool reads_other_files(std::string_view expanded, std::string_view options) {
  for (const auto& option : split_words(options)) {
    const bool names_a_file =
        has_text(option, "-include") || has_text(option, "-imacros") || option.starts_with('@');
    if (names_a_file && !option.starts_with("-I")) return true;
  }
  bool in_comment = false;
  bool is_continued = false;
  for (const std::string& line : split(expanded, '\n')) {
    const bool began_in_comment = std::exchange(in_comment, ends_in_comment(line, in_comment));
    if (began_in_comment && !has_text(line, "*/")) continue;
    const std::string_view code = std::string_view(line).substr(0, line.find("//"));
    const bool is_directive = is_continued || has_text(code, "#") || has_text(code, "%:");
    is_continued = is_directive && trim(line).ends_with('\\');
    if (!is_directive || directive(line, "line")) continue;
    if (has_text(code, "include") || has_text(code, "import") || has_text(code, "embed"))
      return true;
  }
  return false;
}

std::string expand_source(const ProgramSource& source, const DeviceInfo& device) {
  // Headers reached through -I have to be in the text too, or the cache would miss their changes.
  std::vector<fs::path> include_paths = source.include_paths;
  const auto options = split_words(source.options);
  for (size_t index = 0; index < options.size(); ++index) {
    if (options[index] == "-I" && index + 1 < options.size()) {
      include_paths.emplace_back(options[index + 1]);
    } else if (options[index].starts_with("-I")) {
      include_paths.emplace_back(options[index].substr(2));
    }
  }

  Expander expander(include_paths, source.stub_includes, device);
  const auto add_builtin = [&](const std::string& stem) {
    if (!expander.add_builtin(std::string(builtin_folder) + stem))
      throw UsageError("no built-in kernel file is named " + stem);
  };
  expander.text = target_macros(device, source.group_size);
  add_builtin("prelude");
  const auto is_cuda = [](const std::string& file) {
    return file.ends_with(".cu") || file.ends_with(".cuh");
  };
  if (device.is_simulated() && std::ranges::any_of(source.files, is_cuda))
    expander.text += "#include <cuda_runtime.h>\n";
  expander.text += "#line 1 \"parameters\"\n" + source.parameters;
  for (const auto& file : source.files) {
    if (!has_text(file, ".") && !has_text(file, "/")) {
      add_builtin(file);
    } else if (!expander.add_builtin(file)) {
      expander.add_file(file);
    }
  }
  for (const auto& name : source.named_kernels) expander.text += define_kernel_alias(name);
  return expander.text;
}

}  // namespace lockstep
