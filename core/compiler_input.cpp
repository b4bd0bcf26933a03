#include "core/compiler_input.hpp"

#include <fmt/format.h>

#include "core/builtin_sources.hpp"
#include "core/kernel_alias.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

std::string target_macros(const DeviceInfo& device, u64 group_size) {
  return fmt::format(
      "#define WAVE_WIDTH {}\n#define LOCKSTEP_GROUP_SIZE {}\n#define LOCKSTEP_SM {}\n"
      "#define LOCKSTEP_SIMULATOR {:d}\n#define LOCKSTEP_FP16 {:d}\n#define LOCKSTEP_FP64 {:d}\n"
      "#define LOCKSTEP_ATOMICS64 {:d}\n",
      device.wave_width, group_size, device.nvidia_capability(), device.kind == DeviceKind::checker,
      device.has(feature::fp16), device.has(feature::fp64), device.has(feature::atomics64));
}

/// Empty for a user's file.
std::optional<std::string> own_file_text(const std::string& file, Language language) {
  if (has_text(file, ".") || has_text(file, "/")) return builtin_source(file, language);
  auto text = builtin_source("lockstep/" + file, language);
  if (!text) throw UsageError("no built-in kernel file is named " + file);
  return text;
}

bool is_cuda_file(const std::string& file) {
  return file.ends_with(".cu") || file.ends_with(".cuh");
}

}  // namespace

std::string CompilerInput::digest() const { return hash_text(text + join(options, "\n")); }

std::string CompilerInput::all_text() const {
  return headers ? text + headers->text_of_headers() : text;
}

CompilerInput prepare_source(const ProgramSource& source, const DeviceInfo& device,
                             const DeviceOptions& options) {
  CompilerInput input{target_macros(device, source.group_size), split_words(source.options)};
  if (source.is_checked_as_written && !device.as_written_option.empty())
    input.options.push_back(device.as_written_option);
  std::ranges::move(split_shell_words(options.build_options), std::back_inserter(input.options));

  input.text += own_file_text("prelude", device.language).value();
  if (device.has_runtime_headers && std::ranges::any_of(source.files, is_cuda_file))
    input.text += "#include <cuda_runtime.h>\n";
  input.text += line_mark(1, "parameters") + source.parameters;

  std::vector<std::optional<std::string>> own_texts;
  std::vector<std::string> users_files;
  for (const std::string& file : source.files) {
    if (!own_texts.emplace_back(own_file_text(file, device.language))) users_files.push_back(file);
  }
  input.reads_unknown_files = names_input_files(input.options);
  if (!users_files.empty()) {
    input.headers = std::make_shared<HeaderCopies>(
        scan_includes(source, users_files, input.options, device), options.use_cache);
    input.options = input.headers->with_search_path(input.options);
    input.reads_unknown_files |= input.headers->scan().is_incomplete;
  }
  for (size_t index = 0; index < own_texts.size(); ++index) {
    const auto& own = own_texts[index];
    input.text += own ? *own : input.headers->text_of_source(source.files[index]);
  }
  for (const auto& name : source.named_kernels) input.text += define_kernel_alias(name);
  return input;
}

}  // namespace lockstep
