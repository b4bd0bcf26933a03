#include "runner/providers/draft_description.hpp"

#include <nlohmann/json.hpp>

#include "runner/providers/expression.hpp"
#include "runner/providers/kernel_description.hpp"
#include "runner/providers/kernel_signatures.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lockstep {
namespace {

using Draft = nlohmann::ordered_json;
using Parameter = KernelSignature::Parameter;

std::string guess_suite(const std::string& names) {
  constexpr std::array<std::pair<const char*, const char*>, 8> hints = {{{"scan", "scan"},
                                                                         {"prefix", "scan"},
                                                                         {"cumsum", "scan"},
                                                                         {"sort", "bucket_sort"},
                                                                         {"select", "select"},
                                                                         {"filter", "select"},
                                                                         {"compact", "select"},
                                                                         {"bwt", "bwt"}}};
  for (const auto& [word, suite] : hints) {
    if (has_text(lower_case(names), word)) return suite;
  }
  return "reduce";
}

/// Empty unless it is a number of a known size.
std::string guess_type(const std::string& type) {
  const std::vector<std::pair<const char*, std::vector<const char*>>> spellings = {
      {"f64", {"double", "f64"}},
      {"f32", {"float", "f32"}},
      {"f16", {"half", "__half", "f16"}},
      {"u64", {"size_t", "ulong", "uint64_t", "u64"}},
      {"i64", {"long", "ptrdiff_t", "int64_t", "i64"}},
      {"u16", {"ushort", "uint16_t", "u16"}},
      {"i16", {"short", "int16_t", "i16"}},
      {"u8", {"uchar", "uint8_t", "bool", "u8"}},
      {"i8", {"char", "int8_t", "i8"}},
      {"u32", {"uint", "uint32_t", "u32"}},
      {"i32", {"int", "unsigned", "int32_t", "i32"}}};
  for (const auto& [name, words] : spellings) {
    if (std::ranges::any_of(words, [&](const char* word) { return mentions(type, word); }))
      return mentions(type, "unsigned") ? "u" + std::string(name + 1) : name;
  }
  return "";
}

std::string instance_of(const KernelSignature& kernel) {
  std::vector<std::string> arguments;
  for (const Parameter& parameter : kernel.template_parameters) {
    if (parameter.has_default) break;
    const bool is_type = mentions(parameter.type, "class") || mentions(parameter.type, "typename");
    arguments.emplace_back(is_type                            ? "{type}"
                           : mentions(parameter.type, "bool") ? "false"
                                                              : "{wg}");
  }
  return kernel.template_parameters.empty() ? kernel.name
                                            : kernel.name + "<" + join(arguments, ", ") + ">";
}

/// The first pointers are taken for the contract's buffers, and the rest become scratch.
Draft arguments_of(const KernelSignature& kernel, Draft& draft) {
  const auto is_local = [](const Parameter& one) {
    return mentions(one.type, "local") || mentions(one.type, "__local");
  };
  const auto is_buffer = [&](const Parameter& one) {
    return has_text(one.type, "*") && !is_local(one);
  };
  const auto is_read = [](const Parameter& one) {
    const std::string name = lower_case(one.name);
    return mentions(one.type.substr(0, one.type.find('*')), "const") || name.starts_with("in") ||
           has_text(name, "src") || has_text(name, "idata");
  };
  bool has_in = false;
  bool has_out = false;
  Draft arguments = Draft::array();
  for (const Parameter& parameter : kernel.parameters) {
    const std::string type = guess_type(parameter.type);
    if (is_local(parameter)) {
      arguments.push_back({{"local", "wg * sizeof(type)"}});
    } else if (!is_buffer(parameter)) {
      arguments.push_back({{type.empty() ? "type" : type, "n"}});
    } else if (is_read(parameter) && !std::exchange(has_in, true)) {
      arguments.push_back("in");
      if (!type.empty() && !draft["domain"].contains("type")) draft["domain"]["type"] = type;
    } else if (!is_read(parameter) && !std::exchange(has_out, true)) {
      arguments.push_back("out");
    } else {
      const std::string name = "spare_" + parameter.name;
      draft["scratch"][name] = {{"type", type.empty() ? "type" : type}, {"count", "n"}};
      arguments.push_back(name);
    }
  }
  return arguments;
}

/// Headers in quotes that do not lie beside the source.
std::vector<std::string> missing_headers(const std::string& text, const fs::path& folder) {
  std::vector<std::string> missing;
  for (const std::string& line : split(text, '\n')) {
    const auto parts = split(line, '"');
    if (parts.size() < 3 || join(split_words(parts[0]), "") != "#include") continue;
    const bool is_installed = parts[1].starts_with("cuda") || parts[1].starts_with("hip/") ||
                              parts[1].starts_with("lockstep/");
    std::error_code absent;
    if (!is_installed && !fs::exists(folder / parts[1], absent)) missing.push_back(parts[1]);
  }
  return missing;
}

}  // namespace

std::string draft_description(const fs::path& source) {
  const std::string text = read_text_file(source, largest_kernel_source);
  const auto kernels = kernel_signatures(text);
  if (kernels.empty())
    throw UsageError(source.string() +
                     ": found no kernel here; a definition must say __global__, or kernel");
  std::string names = source.stem();
  for (const KernelSignature& kernel : kernels) names += " " + kernel.name;
  const std::string suite = guess_suite(names);
  Draft draft = {{"schema", 1}, {"suite", suite}, {"sources", {source.filename().string()}}};
  if (language_of(source) == Language::none)
    draft["language"] = mentions(text, "__global__") ? "hip" : "opencl";
  if (const auto missing = missing_headers(text, source.parent_path()); !missing.empty())
    draft["stub_includes"] = missing;
  draft["domain"] = {{"wg", {64, 256}}};
  if (find_suite(suite).find_axis("op") != nullptr) draft["domain"]["op"] = "add";
  Draft launches = Draft::array();
  if (suite == "reduce" && has_text(text, "atomic"))
    launches.push_back({{"fill", "out"}, {"value", 0}});
  for (const KernelSignature& kernel : kernels) {
    launches.push_back({{"kernel", instance_of(kernel)},
                        {"groups", "ceil_div(n, wg)"},
                        {"wg", "wg"},
                        {"args", arguments_of(kernel, draft)}});
    if (has_text(text, "extern __shared__")) launches.back()["shared_bytes"] = "wg * sizeof(type)";
  }
  if (find_suite(suite).find_axis("type") == nullptr)
    draft["domain"].erase("type");
  else if (!draft["domain"].contains("type"))
    draft["domain"]["type"] = {"i32", "f32"};
  draft["launches"] = launches;
  return draft.dump(2, ' ', false, Draft::error_handler_t::replace) + "\n";
}

}  // namespace lockstep
