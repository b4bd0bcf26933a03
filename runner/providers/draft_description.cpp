#include "runner/providers/draft_description.hpp"

#include <nlohmann/json.hpp>

#include "runner/providers/draft_contract.hpp"
#include "runner/providers/kernel_description.hpp"
#include "runner/providers/kernel_signatures.hpp"
#include "suites/kit/expression.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lockstep {
namespace {

using Draft = nlohmann::ordered_json;
using Parameter = KernelSignature::Parameter;

/// The first pointers are taken for the contract's buffers, and the rest become scratch.
Draft arguments_of(const KernelSignature& kernel, Draft& draft) {
  const auto is_read = [](const Parameter& one) {
    const std::string name = lower_case(one.name);
    return one.points_to_const() || name.starts_with("in") || has_text(name, "src") ||
           has_text(name, "idata");
  };
  bool has_in = false;
  bool has_out = false;
  Draft arguments = Draft::array();
  for (const Parameter& parameter : kernel.parameters) {
    const std::string type = parameter.element_type();
    if (parameter.is_local()) {
      arguments.push_back({{"local", "wg * sizeof(type)"}});
    } else if (!parameter.is_pointer()) {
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

void draft_for_suite(const Suite& suite, const std::vector<KernelSignature>& kernels,
                     const std::string& text, Draft& draft) {
  if (suite.find_axis("op") != nullptr) draft["domain"]["op"] = "add";
  Draft launches = Draft::array();
  if (suite.name() == "reduce" && has_text(text, "atomic"))
    launches.push_back({{"fill", "out"}, {"value", 0}});
  for (const KernelSignature& kernel : kernels) {
    launches.push_back({{"kernel", kernel.instance()},
                        {"groups", "ceil_div(n, wg)"},
                        {"wg", "wg"},
                        {"args", arguments_of(kernel, draft)}});
    if (has_text(text, "extern __shared__")) launches.back()["shared_bytes"] = "wg * sizeof(type)";
  }
  if (suite.find_axis("type") == nullptr)
    draft["domain"].erase("type");
  else if (!draft["domain"].contains("type"))
    draft["domain"]["type"] = {"i32", "f32"};
  draft["launches"] = launches;
}

}  // namespace

DraftedDescription draft_description(const DraftRequest& request) {
  const fs::path source = request.source;
  const std::string text = read_text_file(source, largest_kernel_source);
  auto kernels = kernel_signatures(text);
  if (kernels.empty())
    throw UsageError(source.string() +
                     ": found no kernel here; a definition must say __global__, or kernel");
  std::vector<std::string> names;
  names.reserve(kernels.size());
  for (const KernelSignature& kernel : kernels) names.push_back(kernel.name);
  if (!request.kernel.empty())
    kernels = {kernels[index_of_name("kernel", request.kernel,
                                     std::vector<std::string_view>(names.begin(), names.end()))]};

  Draft draft = {{"schema", 1},
                 {request.suite.empty() ? "contract" : "suite", request.suite},
                 {"sources", {source.filename().string()}}};
  if (language_of(source) == Language::none)
    draft["language"] = mentions(text, "__global__") ? "hip" : "opencl";
  if (const auto missing = missing_headers(text, source.parent_path()); !missing.empty())
    draft["stub_includes"] = missing;
  draft["domain"] = {{"wg", {64, 256}}};
  std::string advice;
  if (!request.suite.empty()) {
    draft_for_suite(find_suite(request.suite), kernels, text, draft);
  } else {
    draft_contract(kernels.front(), draft);
    if (has_text(text, "extern __shared__")) draft["launches"][0]["shared_bytes"] = "wg * 8";
    advice =
        R"(Correct the shapes and "groups", which are guesses, and give the contract a reference, such as
  "reference": {"source": "reference.py", "function": "compute"}
)";
    if (kernels.size() > 1)
      advice += "This is " + names.front() +
                ". Name a kernel after the file for another of: " + join(names, ", ") + "\n";
  }
  return {draft.dump(2, ' ', false, Draft::error_handler_t::replace) + "\n", advice};
}

}  // namespace lockstep
