// Builds and launches a user's kernels as their description says.

#include <fmt/format.h>

#include "core/compiler_input.hpp"
#include "core/compiler_log.hpp"
#include "core/kernel_alias.hpp"
#include "runner/providers/kernel_description.hpp"
#include "runner/providers/kernel_files.hpp"
#include "runner/providers/kernel_signatures.hpp"
#include "runner/providers/prepared_steps.hpp"
#include "runner/providers/provider.hpp"
#include "suites/kit/expression.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

/// Macros that move aside the prelude's type names where the source has types of its own by them.
std::string renames_for_clashes(const std::string& log) {
  std::string macros;
  for (const std::string name :
       {"i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "f32", "f64"}) {
    const auto is_clash = [&](const std::string& line) {
      return has_text(line, "lockstep/prelude") &&
             (has_text(line, "previous") || has_text(line, "declared at"));
    };
    const auto lines = split(log, '\n');
    for (size_t at = 0; at + 1 < lines.size(); ++at) {
      if (!is_clash(lines[at]) || !mentions(lines[at] + " " + lines[at + 1], name)) continue;
      macros += fmt::format("#define {0} users_{0}\n", name);
      break;
    }
  }
  return macros;
}

class DescribedKernel {
 public:
  DescribedKernel(KernelDescription description, std::string neighbours_names)
      : description_(std::move(description)), neighbours_names_(std::move(neighbours_names)) {}

  [[nodiscard]] Implementation prepare(Device& device, const Case& requested) const {
    const Suite& suite = *description_.suite;
    const Case subject = kernel_support(suite).numbered(description_.scope.untuned(requested));
    const auto require_types = [&] {
      for (const BufferSpec& buffer : suite.buffers(subject)) {
        if (description_.has_prelude || buffer.role == BufferSpec::Role::output ||
            suite.lists_its_sizes())
          device.info().require_arithmetic(buffer.type);
      }
    };
    // A contract's kernel may only store f16, which any device can.
    if (!suite.lists_its_sizes()) require_types();
    Implementation result = shape_of(subject);
    auto buffers = suite.buffers(subject);
    buffers.insert(buffers.end(), result.scratch.begin(), result.scratch.end());
    const auto steps = std::make_shared<PreparedSteps>(description_, device, subject, buffers);
    try {
      build_kernels(device, source_for(subject), *steps);
    } catch (const BuildError&) {
      require_types();
      throw;
    }
    result.enqueue = [waivers = description_.waivers, &device, &suite, subject,
                      steps](const Bindings& run) {
      const std::unique_ptr<CheckingDevice, void (*)(CheckingDevice*)> checker(
          CheckingDevice::of(device), [](CheckingDevice* same) { same->set_waivers({}); });
      if (checker) checker->set_waivers(waivers);
      steps->enqueue(run, kernel_support(suite).kernel_values(subject, run.values));
    };
    return result;
  }

 private:
  static std::shared_ptr<const Program> build_beside_prelude(Device& device, ProgramSource source) {
    try {
      return device.build(source);
    } catch (const BuildError& error) {
      const std::string renames = renames_for_clashes(error.what());
      if (renames.empty()) throw;
      source.parameters += renames;
      return device.build(source);
    }
  }

  void build_kernels(Device& device, ProgramSource source, PreparedSteps& steps) const {
    // Oclgrind must see the accesses as written: an optimiser both removes races and adds them.
    source.is_checked_as_written = true;
    source.stub_includes = description_.stub_includes;
    const auto names = steps.kernel_names();
    if (description_.language == Language::hip && !std::ranges::all_of(names, is_identifier))
      source.named_kernels = names;
    try {
      steps.find_kernels_in(*build_beside_prelude(device, source));
    } catch (const BuildError& error) {
      const std::string log = error.what();
      const bool is_about_a_name =
          dynamic_cast<const MissingKernel*>(&error) != nullptr ||
          std::ranges::count(error_locations(log), kernel_alias_file, &Location::file) > 0;
      if (!is_about_a_name) throw;
      std::vector<std::string> there;
      for (const auto& signature :
           kernel_signatures(prepare_source(source, device.info(), device.options()).all_text()))
        there.push_back(signature.brief());
      throw BuildError(fmt::format("{}\nThe description asks for {}. The source's kernels are: {}",
                                   trim(log), join(names, ", "),
                                   there.empty() ? "none" : join(there, ", ")));
    }
  }

  [[nodiscard]] ProgramSource source_for(const Case& subject) const {
    std::string parameters;
    if (description_.has_prelude) {
      parameters = fmt::format("{}#define WG {}\n#define ITEMS {}\n",
                               kernel_support(*description_.suite).kernel_parameters(subject),
                               subject["wg"], subject["items"]) +
                   neighbours_names_;
    }
    for (const auto& [name, value] : description_.defines) {
      parameters += fmt::format("#define {} {}\n", name, substitute(value, subject));
    }
    return {parameters, description_.sources, description_.include_paths,
            substitute(description_.options, subject)};
  }

  [[nodiscard]] Implementation shape_of(const Case& subject) const {
    Implementation result;
    result.layout = {subject.count("wg"), is_digits(subject["items"]) ? subject.count("items") : 1,
                     evaluate(description_.addition_depth, subject)};
    result.layout.takes_nan = description_.scope.takes_nan;
    result.layout.takes_infinity = description_.takes_infinity;
    for (const BufferSpec& buffer : description_.suite->buffers(subject)) {
      if (buffer.is_optional && !description_.used_buffers.contains(buffer.name))
        result.layout.omitted_outputs.push_back(buffer.name);
    }
    for (const std::string& axis : description_.scope.obeys) {
      result.resolved.emplace_back(axis, subject[axis]);
    }
    for (const auto& scratch : description_.scratch) {
      result.scratch.push_back({scratch.name, BufferSpec::Role::scratch,
                                subject.type_named(scratch.type),
                                evaluate(scratch.count, subject)});
    }
    return result;
  }

  KernelDescription description_;
  std::string neighbours_names_;
};

class KernelProvider : public Provider {
 public:
  KernelProvider(ProviderInfo info, const std::vector<KernelDescription>& descriptions)
      : Provider(std::move(info)) {
    for (const KernelDescription& description : descriptions) {
      // A file is compiled whole, so the other suites' kernels must find their names too.
      std::string names;
      for (const KernelDescription& other : descriptions) {
        if (&other != &description) names += kernel_support(*other.suite).starter_placeholders();
      }
      kernels_.try_emplace(description.suite->name(), description, names);
    }
  }

  [[nodiscard]] Implementation prepare(Device& device, const Case& subject) const override {
    return kernels_.at(subject.suite).prepare(device, subject);
  }

 private:
  std::map<std::string, DescribedKernel> kernels_;  ///< by suite
};

}  // namespace

std::unique_ptr<Provider> load_kernel(const fs::path& path) {
  return std::move(load_kernels({path}).front());
}

std::vector<std::unique_ptr<Provider>> load_kernels(const std::vector<std::string>& paths) {
  std::vector<std::vector<KernelDescription>> files;
  files.reserve(paths.size());
  for (const auto& path : paths) files.push_back(describe_kernels(path));
  std::vector<std::unique_ptr<Provider>> providers;
  for (size_t index = 0; index < paths.size(); ++index) {
    const Language language = files[index].front().language;
    std::vector<fs::path> rivals;
    for (size_t other = 0; other < paths.size(); ++other) {
      if (other != index && files[other].front().language == language)
        rivals.emplace_back(paths[other]);
    }
    ProviderInfo info{as_impl_name(distinct_stem(paths[index], rivals)), ProviderInfo::Kind::kernel,
                      paths[index], language};
    for (const KernelDescription& description : files[index])
      info.suites[description.suite->name()] = description.scope;
    providers.push_back(std::make_unique<KernelProvider>(info, files[index]));
  }
  return providers;
}

}  // namespace lockstep
