#include "runner/providers/kernel_description.hpp"

#include <fmt/format.h>

#include "contracts/contract_suite.hpp"
#include "runner/providers/kernel_files.hpp"
#include "runner/providers/waivers.hpp"
#include "suites/kit/expression.hpp"
#include "support/json_view.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lockstep {
namespace {

/// Sweeps a size only if the kernel can see it.
void infer_scope(KernelDescription& description, const std::string& uses) {
  Scope& scope = description.scope;
  scope.takes_group_shapes = false;
  for (const std::string axis : {"wg", "items"}) {
    const Axis* found = description.suite->find_axis(axis);
    if (found == nullptr || !found->steers_plan || found->is_parameter()) continue;
    if (mentions(uses, axis) || scope.domain.contains(axis)) scope.obeys.push_back(axis);
  }
  for (const std::string& axis : description.suite->size_axes()) {
    if (!mentions(uses, axis)) scope.fixed_sizes.push_back(axis);
  }
  for (const auto& parameter : scope.parameters) scope.obeys.push_back(parameter.first);
  if (description.suite->lists_its_sizes()) return;
  // A kernel that takes no offset gets sub-buffers, and those must be aligned.
  if (description.language == Language::opencl) scope.domain["offset"] = {"0"};
}

bool defines_kernel(std::string source, const std::string& name) {
  std::erase_if(source,
                [](char letter) { return letter == ' ' || letter == '\n' || letter == '\t'; });
  // The name may also follow an attribute, such as __launch_bounds__(WG).
  return has_text(source, "void" + name + "(") || has_text(source, ")" + name + "(");
}

KernelDescription describe_one_launch(const fs::path& path, const Suite& suite) {
  KernelDescription description;
  description.suite = &suite;
  description.language = language_of(path);
  description.sources = {path};
  description.has_prelude = true;
  description.steps = {{KernelDescription::LaunchStep{
      suite.name(), {"ceil_div(n, wg * items)"}, {"wg"}, {{"", "in"}, {"", "out"}, {"u64", "n"}}}}};
  description.used_buffers = {"in", "out"};
  for (const auto& [axis, value] : kernel_support(suite).starter_domain())
    description.scope.domain[axis] = {value};
  infer_scope(description, "wg items");
  return description;
}

std::vector<KernelDescription> describe_single_file(const fs::path& path) {
  const std::string source = read_text_file(path, largest_kernel_source);
  std::vector<KernelDescription> descriptions;
  std::vector<std::string> names;
  for (const Suite* suite : built_in_suites()) {
    if (kernel_support(*suite).starter(language_of(path)).empty()) continue;
    names.push_back(suite->name());
    if (defines_kernel(source, suite->name()))
      descriptions.push_back(describe_one_launch(path, *suite));
  }
  if (descriptions.empty()) {
    throw UsageError(
        fmt::format("{0}: no kernel is named {1}; see `lockstep list {2} --template opencl`, or "
                    "describe it in JSON, which `lockstep init {0}` drafts. A whole program is for "
                    "`lockstep check`",
                    path.string(), join(names, " or "), names[0]));
  }
  return descriptions;
}

const ContractSuite& enrol_contract(const JsonView& json, const fs::path& folder) {
  Contract contract = read_contract(json, folder);
  return json["name"].explained([&]() -> auto& {
    return ContractSuite::enrol(std::move(contract));
  });
}

/// Tries each expression and name on a sample case, so that mistakes show before anything runs.
class DescriptionReader {
 public:
  explicit DescriptionReader(const fs::path& path)
      : json_(JsonView::read(path)), folder_(path.parent_path()) {}

  KernelDescription read() {
    json_.require_schema(1);
    json_.allow_keys({"$schema", "schema", "suite", "contract", "parameters", "language", "sources",
                      "include_paths", "options", "prelude", "defines", "domain", "layout",
                      "scratch", "launches", "addition_depth", "stub_includes", "allow"});
    read_suite();
    for (const auto& [name, values] : json_.members_of("parameters")) read_parameter(name, values);
    sample_ = sample_case();
    read_sources();
    if (const auto domain = json_.find("domain")) read_domain(*domain);
    result_.scope.close_unnamed_axes(*result_.suite);
    sample_ = sample_case();
    for (const auto& value : kernel_support(*result_.suite).kernel_values(sample_, {}))
      names_.push_back(value.first);
    for (const auto& [axis, value] : json_.members_of("layout")) read_layout(axis, value);
    value_names_ = names_;
    find_buffers();
    for (const auto& [name, value] : json_.members_of("defines")) {
      result_.defines.emplace_back(name, pattern(value));
    }
    for (const auto& [name, entry] : json_.members_of("scratch")) read_scratch(name, entry);
    result_.steps = read_steps(json_["launches"]);
    if (!has_launch_) json_["launches"].fail("expected at least one launch");
    if (const auto options = json_.find("options")) result_.options = pattern(*options);
    if (const auto depth = json_.find("addition_depth"))
      result_.addition_depth = expression(*depth);
    if (const auto allowed = json_.find("allow")) {
      std::set<fs::path> files;
      for (const auto& entry : files_of(result_).files) files.insert(entry.first);
      const auto waivers = read_waivers(json_);
      result_.waivers =
          allowed->explained([&] { return resolve_waivers(waivers, {folder_}, files); });
    }
    require_all_are_used();
    infer_scope(result_, uses_);
    return result_;
  }

 private:
  void read_suite() {
    const auto contract = json_.find("contract");
    if (contract.has_value() == json_.find("suite").has_value())
      json_.fail(R"(expected either "contract", for an operation of your own, or "suite")");
    if (!contract) {
      result_.suite = json_["suite"].parsed([](const std::string& name) {
        std::vector<std::string_view> names;
        for (const Suite* suite : built_in_suites()) names.emplace_back(suite->name());
        return built_in_suites()[index_of_name("suite", name, names)];
      });
      return;
    }
    if (contract->is_object()) {
      contract_ = &enrol_contract(*contract, folder_);
    } else {
      result_.contract_file = folder_ / contract->text();
      contract_ = &contract->explained([&]() -> auto& {
        return enrol_contract(JsonView::read(result_.contract_file),
                              result_.contract_file.parent_path());
      });
    }
    result_.suite = contract_;
    is_sample_typical_ = contract_->condition().empty();
  }

  void read_parameter(const std::string& name, const JsonView& list) {
    const auto values = read_axis_values(name, list);
    const Axis* axis = result_.suite->find_axis(name);
    if (axis != nullptr && axis->steers_plan && !axis->is_parameter()) {
      result_.scope.domain[name] = list.explained([&] { return axis->parse(join(values, ",")); });
      return;
    }
    const bool has_word =
        !std::ranges::all_of(values, [](const auto& one) { return parse_number(one).has_value(); });
    list.explained([&] { result_.suite->add_parameter(name, has_word); });
    result_.scope.parameters[name] = values;
  }

  /// What nothing uses is a slip, and would be swept or checked in vain.
  void require_all_are_used() const {
    for (const auto& parameter : result_.scope.parameters) {
      if (!mentions(uses_, parameter.first))
        json_["parameters"][parameter.first].fail(
            fmt::format(R"(nothing uses it; add "defines": {{"{}": "{{{}}}"}})",
                        upper_case(parameter.first), parameter.first));
    }
    if (contract_ == nullptr) return;
    for (const std::string& buffer : contract_->contract().buffer_names()) {
      if (!taken_buffers_.contains(buffer))
        json_["launches"].fail("no launch takes the contract's buffer " + buffer);
    }
  }

  /// It has the buffers and numbers that the domain's opt-in axes bring.
  [[nodiscard]] Case sample_case() const {
    const Suite& suite = *result_.suite;
    Case sample = suite.complete(suite.open_case());
    for (const auto& [axis, values] : result_.scope.domain) {
      if (contract_ != nullptr) sample.set(axis, values.front());
      for (const auto& value : values) {
        if (suite.find_axis(axis)->is_opt_in && value != suite.find_axis(axis)->fallback)
          sample.set(axis, value);
      }
    }
    return kernel_support(suite).numbered(
        Scope{.obeys = {}, .parameters = result_.scope.parameters}.untuned(sample));
  }

  /// How a description gets a buffer that only an opt-in axis brings, or an empty string.
  [[nodiscard]] std::string hint_for(const std::string& buffer) const {
    for (const Axis& axis : result_.suite->axes()) {
      if (!axis.is_opt_in) continue;
      const auto buffers = result_.suite->buffers(
          sample_.with(axis.name, axis.words.size() > 1 ? axis.words[1] : "1"));
      if (std::ranges::count(buffers, buffer, &BufferSpec::name) > 0)
        return fmt::format(R"(; {} needs "{}" in the domain)", buffer, axis.name);
    }
    return "";
  }

  template <class Check>
  std::string checked(const JsonView& value, const Check& check) {
    value.parsed(check);
    return value.word();
  }

  std::string expression(const JsonView& value) {
    uses_ += " " + value.word();
    return checked(value, [&](const std::string& text) {
      is_sample_typical_ ? static_cast<void>(evaluate(text, sample_)) : check_syntax(text, sample_);
    });
  }

  std::string pattern(const JsonView& value) {
    uses_ += " " + value.word();
    for (const std::string& axis : result_.suite->size_axes()) {
      if (has_text(value.word(), "{") && mentions(value.word(), axis))
        result_.scope.fixed_sizes.push_back(axis);
    }
    return checked(value, [&](const std::string& text) {
      try {
        substitute(text, sample_);
      } catch (const UndefinedValue&) {
        if (is_sample_typical_) throw;
      }
    });
  }

  std::vector<std::string> extent(const JsonView& value) {
    if (!value.is_array()) return {expression(value)};
    std::vector<std::string> sizes;
    for (const JsonView& size : value.items()) sizes.push_back(expression(size));
    if (sizes.empty() || sizes.size() > 3) value.fail("expected 1 to 3 sizes");
    return sizes;
  }

  void check_type(const std::string& name) const { static_cast<void>(sample_.type_named(name)); }

  void read_sources() {
    if (const auto prelude = json_.find("prelude")) result_.has_prelude = prelude->flag();
    for (const JsonView& source : json_["sources"].items()) {
      checked(source, [&](const std::string& name) {
        const std::string text = read_text_file(folder_ / name, largest_kernel_source);
        if (result_.has_prelude && mentions(text, "WG")) uses_ += " wg";
        if (result_.has_prelude && mentions(text, "ITEMS")) uses_ += " items";
        if (result_.language == Language::none) result_.language = language_of(name);
        result_.sources.push_back(folder_ / name);
      });
    }
    if (const auto language = json_.find("language")) {
      checked(*language, [&](const std::string& name) {
        constexpr std::array<std::string_view, 2> names = {"opencl", "hip"};
        result_.language = static_cast<Language>(1 + index_of_name("language", name, names));
      });
    }
    if (result_.language == Language::none || result_.sources.empty()) {
      json_["sources"].fail("expected .cl or .hip files, or others and a \"language\"");
    }
    for (const JsonView& path : json_.items_of("include_paths")) {
      result_.include_paths.push_back(folder_ / path.text());
    }
    for (const JsonView& header : json_.items_of("stub_includes"))
      result_.stub_includes.push_back(header.text());
  }

  void read_domain(const JsonView& domain) {
    std::vector<std::string> keys = {"where"};
    if (contains(result_.suite->size_axes(), "n")) keys.insert(keys.end(), {"n_multiple", "n_max"});
    if (contract_ == nullptr) keys.insert(keys.end(), {"nan", "infinity"});
    Scope& scope = result_.scope;
    for (const Axis& axis : result_.suite->axes()) {
      if (axis.name == "impl" || (axis.name == "n" && contract_ == nullptr)) continue;
      keys.push_back(axis.name);
      const auto values = domain.find(axis.name);
      if (!values) continue;
      const std::string list = join(values->words(), ",");
      scope.domain[axis.name] = values->explained([&] { return axis.parse(list); });
      if (contains(scope.domain[axis.name], "auto"))
        values->fail("expected values other than auto");
    }
    domain.allow_keys(keys);
    if (const auto multiple = domain.find("n_multiple")) scope.n_multiple = expression(*multiple);
    if (const auto most = domain.find("n_max")) scope.n_max = expression(*most);
    if (const auto where = domain.find("where")) {
      is_sample_typical_ = false;
      scope.where = expression(*where);
    }
    if (const auto nan = domain.find("nan")) scope.takes_nan = nan->flag();
    if (const auto infinity = domain.find("infinity")) {
      result_.takes_infinity = infinity->flag();
      if (!result_.takes_infinity && scope.takes_nan)
        infinity->fail(R"(false also needs "nan": false)");
    }
  }

  void read_layout(const std::string& name, const JsonView& value) {
    const Axis* axis = result_.suite->find_axis(name);
    if (axis == nullptr || axis->kind != Axis::Kind::count || axis->steers_plan || name == "n" ||
        contract_ != nullptr) {
      value.fail("expected an axis that counts, such as stride or out_stride");
    }
    result_.scope.layout.emplace_back(name, expression(value));
  }

  /// Which buffers exist may depend on an axis, such as `stage`.
  void find_buffers() {
    if (contract_ != nullptr) {
      names_ = contract_->contract().buffer_names();
      return;
    }
    for (const Axis& axis : result_.suite->axes()) {
      if (axis.kind != Axis::Kind::word) continue;
      const auto& domain = result_.scope.domain;
      for (const auto& word : domain.contains(axis.name) ? domain.at(axis.name) : axis.words) {
        for (const BufferSpec& buffer : result_.suite->buffers(sample_.with(axis.name, word))) {
          if (!contains(names_, buffer.name)) names_.push_back(buffer.name);
        }
      }
    }
  }

  void read_scratch(const std::string& name, const JsonView& entry) {
    entry.allow_keys({"type", "count"});
    const bool is_taken = contract_ != nullptr ? contains(names_, name)
                                               : std::ranges::count(result_.suite->buffers(sample_),
                                                                    name, &BufferSpec::name) > 0;
    if (is_taken) entry.fail("the contract already uses this name");
    names_.push_back(name);
    result_.scratch.push_back({name, checked(entry["type"], [&](const auto& t) { check_type(t); }),
                               expression(entry["count"])});
  }

  KernelDescription::Argument read_argument(const JsonView& argument) {
    if (!argument.is_object()) {
      result_.used_buffers.insert(argument.word());
      taken_buffers_.insert(argument.word());
      if (contains(names_, argument.word())) return {"", argument.word()};
      argument.fail(fmt::format(R"(expected one of {}, or a typed value such as {{"u32": "n"}})",
                                join(names_, ", ")) +
                    hint_for(argument.word()));
    }
    const auto members = argument.members();
    if (members.size() != 1) argument.fail(R"(expected one key, such as {"u32": "n"})");
    const std::string& kind = members[0].first;
    checked(members[0].second, [&](const std::string&) {
      if (kind != "local") check_type(kind);
      if (kind == "local" && result_.language == Language::hip) {
        throw UsageError("HIP has no local arguments; give the launch \"shared_bytes\"");
      }
    });
    const JsonView& value = members[0].second;
    if (kind == "local" || !is_plain_number(value.word(), sample_))
      return {kind, expression(value)};
    uses_ += " " + value.word();
    return {kind, value.word()};
  }

  KernelDescription::LaunchStep read_launch(const JsonView& launch) {
    launch.allow_keys({"kernel", "groups", "wg", "args", "shared_bytes", "if"});
    KernelDescription::LaunchStep step{
        pattern(launch["kernel"]), extent(launch["groups"]), extent(launch["wg"]), {}};
    for (const JsonView& argument : launch["args"].items()) {
      step.arguments.push_back(read_argument(argument));
    }
    if (const auto bytes = launch.find("shared_bytes")) step.shared_bytes = expression(*bytes);
    has_launch_ = true;
    return step;
  }

  std::string buffer(const JsonView& name) {
    std::vector<std::string> buffers = names_;
    std::erase_if(buffers, [&](const auto& one) { return contains(value_names_, one); });
    if (!contains(buffers, name.word())) name.fail("expected one of " + join(buffers, ", "));
    result_.used_buffers.insert(name.word());
    return name.word();
  }

  KernelDescription::FillStep read_fill(const JsonView& fill) {
    fill.allow_keys({"fill", "value", "if"});
    const std::string value = fill["value"].word();
    if (!is_plain_number(value, sample_) && !contains(value_names_, value))
      expression(fill["value"]);
    return {buffer(fill["fill"]), value};
  }

  KernelDescription::LoopStep read_loop(const JsonView& loop) {
    loop.allow_keys({"for", "launches", "if"});
    const auto members = loop["for"].members();
    if (members.size() != 1)
      loop["for"].fail(R"(expected one variable, such as {"step": "0..log2(n)-1"})");
    const std::string& variable = members[0].first;
    const JsonView& range = members[0].second;
    if (!is_identifier(variable) || sample_.has(variable))
      range.fail("expected a name that is no axis and no outer loop's");
    const std::string text = range.word();
    const size_t dots = text.find("..");
    if (dots == std::string::npos) range.fail("expected FIRST..LAST");
    KernelDescription::LoopStep step{variable, text.substr(0, dots), text.substr(dots + 2), {}};
    range.explained([&] {
      check_syntax(step.first, sample_);
      check_syntax(step.last, sample_);
    });
    uses_ += " " + text;
    sample_.axes.emplace_back(variable, "1");
    const bool was_typical = std::exchange(is_sample_typical_, false);
    step.body = read_steps(loop["launches"]);
    is_sample_typical_ = was_typical;
    sample_.axes.pop_back();
    return step;
  }

  std::vector<KernelDescription::Step> read_steps(const JsonView& list) {
    std::vector<KernelDescription::Step> steps;
    for (const JsonView& entry : list.items()) {
      KernelDescription::Step& step = steps.emplace_back();
      if (entry.find("for")) {
        step.action = read_loop(entry);
      } else if (entry.find("fill")) {
        step.action = read_fill(entry);
      } else if (entry.find("copy")) {
        entry.allow_keys({"copy", "to", "if"});
        step.action = KernelDescription::CopyStep{buffer(entry["copy"]), buffer(entry["to"])};
        taken_buffers_.insert({entry["copy"].word(), entry["to"].word()});
      } else {
        step.action = read_launch(entry);
      }
      if (const auto condition = entry.find("if")) step.condition = expression(*condition);
    }
    return steps;
  }

  JsonView json_;
  fs::path folder_;
  KernelDescription result_;
  const ContractSuite* contract_ = nullptr;
  std::set<std::string> taken_buffers_;  ///< by a launch or a copy
  Case sample_;
  std::vector<std::string> names_;  ///< of buffers and values
  std::vector<std::string> value_names_;
  /// False once a `where` or a loop may rule the sample's values out.
  bool is_sample_typical_ = true;
  bool has_launch_ = false;
  std::string uses_;  ///< every expression read
};

}  // namespace

IncludeScan files_of(const KernelDescription& description, const std::string& build_options) {
  ProgramSource source{"", {}, description.include_paths};
  source.stub_includes = description.stub_includes;
  for (const auto& define : description.defines) source.parameters += define.second + "\n";
  auto options = split_words(description.options);
  std::ranges::move(split_shell_words(build_options), std::back_inserter(options));
  DeviceInfo device;
  device.language = description.language;
  IncludeScan scan = scan_includes(source, description.sources, options, device);
  scan.is_incomplete |= names_input_files(options);
  return scan;
}

const Suite& suite_of_file(const fs::path& path) {
  if (is_meant_as_description(path)) return *describe_kernels(path).front().suite;
  return enrol_contract(JsonView::read(path), path.parent_path());
}

Language language_of(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".cl") return Language::opencl;
  return extension == ".hip" || extension == ".cu" || extension == ".cuh" ? Language::hip
                                                                          : Language::none;
}

std::vector<KernelDescription> describe_kernels(const fs::path& path) {
  if (is_contract_file(path))
    throw UsageError(
        path.string() +
        R"( is a contract; --kernel takes a description that names it as its "contract")");
  if (lower_case(path.extension().string()) == ".json") return {DescriptionReader(path).read()};
  if (language_of(path) != Language::none) return describe_single_file(path);
  throw UsageError(path.string() + ": --kernel takes a .cl, .hip, .cu or .json file, or a folder");
}

}  // namespace lockstep
