// Builds and launches a user's kernels as their description says.

#include <fmt/format.h>

#include "runner/providers/expression.hpp"
#include "runner/providers/kernel_description.hpp"
#include "runner/providers/provider.hpp"

namespace lockstep {
namespace {

/// A launch with everything evaluated but its buffers and run-time values.
struct PreparedLaunch {
  std::shared_ptr<Kernel> kernel;
  Launch shape;
  std::vector<KernelArg> arguments;
  std::vector<std::pair<size_t, std::string>> named;  ///< arguments to fill in, by position
};

ElementType type_named(const std::string& name, const Case& subject) {
  return parse_element_type(subject.has(name) ? subject[name] : name);
}

Extent extent_of(const std::vector<std::string>& sizes, const Case& subject) {
  const auto size = [&](size_t at) { return at < sizes.size() ? evaluate(sizes[at], subject) : 1; };
  return {size(0), size(1), size(2)};
}

Scalar typed_value(const KernelDescription::Argument& argument, const Case& subject) {
  const u64 number = evaluate(argument.text, subject);
  const auto value = fit_scalar(type_named(argument.kind, subject), number);
  if (!value) {
    throw Unsupported("argument_range",
                      fmt::format("{} is {}, beyond {}", argument.text, number, argument.kind));
  }
  return *value;
}

PreparedLaunch prepare_launch(const KernelDescription::Step& step, const Device& device,
                              const Case& subject) {
  PreparedLaunch launch;
  launch.shape = {extent_of(step.groups, subject), extent_of(step.group_size, subject), false,
                  evaluate(step.shared_bytes, subject)};
  u64 local_bytes = launch.shape.dynamic_shared_bytes;
  for (const auto& argument : step.arguments) {
    if (argument.kind.empty()) {
      launch.named.emplace_back(launch.arguments.size(), argument.text);
      launch.arguments.emplace_back(u64{0});
    } else if (argument.kind == "local") {
      launch.arguments.push_back(KernelArg::local_memory(evaluate(argument.text, subject)));
      local_bytes = saturating_add(local_bytes, launch.arguments.back().value.bits);
    } else {
      launch.arguments.emplace_back(typed_value(argument, subject));
    }
  }
  device.require_group(launch.shape.group_size, local_bytes);
  if (launch.shape.groups.total() >
      device.max_groups(std::max<u64>(1, launch.shape.group_size.total()))) {
    throw Unsupported("launch_size", step.kernel + " would need 2^32 work-items or more");
  }
  return launch;
}

class DescribedKernel {
 public:
  DescribedKernel(KernelDescription description, std::string neighbours_names)
      : description_(std::move(description)), neighbours_names_(std::move(neighbours_names)) {}

  [[nodiscard]] Implementation prepare(Device& device, const Case& requested) const {
    const Suite& suite = *description_.suite;
    const Case subject = suite.numbered(description_.scope.untuned(requested));
    for (const BufferSpec& buffer : suite.buffers(subject)) {
      if (description_.has_prelude || buffer.role == BufferSpec::Role::output) {
        device.info().require_arithmetic(buffer.type);
      }
    }
    std::vector<std::pair<std::string, PreparedLaunch>> launches;
    for (const auto& step : description_.steps) {
      if (evaluate(step.condition, subject) == 0) continue;
      if (extent_of(step.groups, subject).total() == 0) continue;
      launches.emplace_back(step.kernel, prepare_launch(step, device, subject));
    }
    ProgramSource source = source_for(subject);
    // Oclgrind must see the accesses as written: an optimiser both removes races and adds them.
    source.is_checked_as_written = true;
    const auto program = device.build(source);
    for (auto& [name, launch] : launches) launch.kernel = program->kernel(name);

    Implementation result = shape_of(subject);
    result.enqueue = [&device, &suite, subject, launches](const Bindings& run) {
      const Values values = suite.kernel_values(subject, run.values);
      for (const auto& [kernel, launch] : launches) {
        std::vector<KernelArg> arguments = launch.arguments;
        for (const auto& [position, name] : launch.named) {
          if (!values.contains(name) && !run.buffers.contains(name)) {
            throw Error(fmt::format(
                "this case has no '{}'; narrow the domain, or give {} an \"if\"", name, kernel));
          }
          arguments[position] = values.contains(name) ? KernelArg(values.at(name))
                                                      : KernelArg::start_of(run.buffers.at(name));
        }
        device.launch(*launch.kernel, launch.shape, arguments);
      }
    };
    return result;
  }

 private:
  [[nodiscard]] ProgramSource source_for(const Case& subject) const {
    std::string parameters;
    if (description_.has_prelude) {
      parameters = fmt::format("{}#define WG {}\n#define ITEMS {}\n",
                               description_.suite->kernel_parameters(subject), subject["wg"],
                               subject["items"]) +
                   neighbours_names_;
    }
    for (const auto& [name, value] : description_.defines) {
      parameters += fmt::format("#define {} {}\n", name, substitute(value, subject));
    }
    // For the headers that only the compiler can find.
    auto folders = description_.include_paths;
    for (const fs::path source : description_.sources)
      folders.push_back(source.parent_path() / ".");
    return {parameters, description_.sources, folders, substitute(description_.options, subject)};
  }

  [[nodiscard]] bool passes(const std::string& buffer) const {
    return std::ranges::any_of(description_.steps, [&](const auto& step) {
      return std::ranges::count(step.arguments, buffer, &KernelDescription::Argument::text) > 0;
    });
  }

  [[nodiscard]] Implementation shape_of(const Case& subject) const {
    Implementation result;
    result.layout = {subject.count("wg"), subject.count("items"),
                     evaluate(description_.addition_depth, subject)};
    result.layout.takes_nan = description_.scope.takes_nan;
    result.layout.takes_infinity = description_.takes_infinity;
    for (const BufferSpec& buffer : description_.suite->buffers(subject)) {
      if (buffer.is_optional && !passes(buffer.name))
        result.layout.omitted_outputs.push_back(buffer.name);
    }
    for (const std::string& axis : description_.scope.obeys) {
      result.resolved.emplace_back(axis, subject[axis]);
    }
    for (const auto& scratch : description_.scratch) {
      result.scratch.push_back({scratch.name, BufferSpec::Role::scratch,
                                type_named(scratch.type, subject),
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
        if (&other != &description) names += other.suite->starter_placeholders();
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
  const auto descriptions = describe_kernels(path);
  ProviderInfo info{as_impl_name(path.stem()), "--kernel", path, descriptions.front().language};
  for (const KernelDescription& description : descriptions)
    info.suites[description.suite->name()] = description.scope;
  return std::make_unique<KernelProvider>(info, descriptions);
}

}  // namespace lockstep
