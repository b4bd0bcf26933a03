#include "runner/providers/prepared_steps.hpp"

#include <fmt/format.h>

#include "primitives/common/kernel_parameters.hpp"
#include "primitives/common/plan_support.hpp"
#include "suites/kit/expression.hpp"

namespace lockstep {
namespace {

Extent extent_of(const std::vector<std::string>& sizes, const Case& subject) {
  const auto size = [&](size_t at) { return at < sizes.size() ? evaluate(sizes[at], subject) : 1; };
  return {size(0), size(1), size(2)};
}

Scalar typed_value(const KernelDescription::Argument& argument, const Case& subject) {
  const long double number = evaluate_number(argument.text, subject);
  const auto value = fit_scalar(subject.type_named(argument.kind), number);
  if (!value) {
    throw Unsupported("argument_range",
                      fmt::format("{} is {}, beyond {}", argument.text, number, argument.kind));
  }
  return *value;
}

[[noreturn]] void report_absent(const std::string& name, const std::string& step) {
  throw Error(
      fmt::format("this case has no '{}'; narrow the domain, or give {} an \"if\"", name, step));
}

/// A kernel of buffer_steps.inc.
struct BufferKernel {
  BufferKernel(Device& device, const char* name, ElementType type) {
    shape.wg = {std::min<u64>(device.info().kind == DeviceKind::gpu ? 256 : 64,
                              device.info().max_group_size)};
    shape.items = 4;
    const std::string word = fmt::format("typedef u{} WORD;\n", 8 * size_of(type));
    kernel = device.build({shape_parameters(shape) + word, {"buffer_steps"}})->kernel(name);
  }

  Shape shape;
  std::shared_ptr<Kernel> kernel;
};

}  // namespace

PreparedSteps::PreparedSteps(const KernelDescription& description, Device& device,
                             const Case& subject, std::vector<BufferSpec> buffers)
    : device_(device), buffers_(std::move(buffers)) {
  add_all(description.steps, subject);
}

std::vector<std::string> PreparedSteps::kernel_names() const {
  std::vector<std::string> names;
  names.reserve(kernels_.size());
  for (const auto& entry : kernels_) names.push_back(entry.first);
  return names;
}

void PreparedSteps::find_kernels_in(const Program& program) {
  for (auto& [name, kernel] : kernels_) kernel = program.kernel(name);
}

void PreparedSteps::enqueue(const Bindings& run, const Values& values) const {
  for (const auto& step : steps_) step(run, values);
}

const BufferSpec& PreparedSteps::buffer_named(const std::string& name) const {
  const auto found = std::ranges::find(buffers_, name, &BufferSpec::name);
  if (found == buffers_.end()) report_absent(name, "the step");
  return *found;
}

void PreparedSteps::add_all(const std::vector<Description::Step>& steps, const Case& subject) {
  for (const auto& step : steps) {
    if (evaluate(step.condition, subject) != 0)
      std::visit([&](const auto& action) { add(action, subject); }, step.action);
  }
}

void PreparedSteps::add(const Description::LaunchStep& step, const Case& subject) {
  const Extent groups = extent_of(step.groups, subject);
  if (groups.total() == 0) return;
  const Launch shape = {groups, extent_of(step.group_size, subject), false,
                        evaluate(step.shared_bytes, subject)};
  u64 local_bytes = shape.dynamic_shared_bytes;
  std::vector<KernelArg> known;
  std::vector<std::pair<size_t, std::string>> named;
  for (const auto& argument : step.arguments) {
    if (argument.kind.empty()) {
      named.emplace_back(known.size(), argument.text);
      known.emplace_back(u64{0});
    } else if (argument.kind == "local") {
      known.push_back(KernelArg::local_memory(evaluate(argument.text, subject)));
      local_bytes = saturating_add(local_bytes, known.back().value.bits);
    } else {
      known.emplace_back(typed_value(argument, subject));
    }
  }
  device_.require_group(shape.group_size, local_bytes);
  const auto& kernel = *kernels_.try_emplace(substitute(step.kernel, subject)).first;
  if (groups.total() > device_.max_groups(std::max<u64>(1, shape.group_size.total())))
    throw Unsupported("launch_size", kernel.first + " would need 2^32 work-items or more");
  constexpr u64 nvidia_grid_height = 65535;
  const DeviceInfo& info = device_.info();
  if (info.language == Language::hip && info.nvidia_capability() > 0 &&
      std::max(groups.y, groups.z) > nvidia_grid_height)
    throw Unsupported("launch_size", fmt::format("{} would need over {} groups in y or z",
                                                 kernel.first, nvidia_grid_height));

  steps_.emplace_back(
      [&device = device_, &kernel, shape, known, named](const Bindings& run, const Values& values) {
        std::vector<KernelArg> arguments = known;
        for (const auto& [position, name] : named) {
          if (!values.contains(name) && !run.buffers.contains(name))
            report_absent(name, kernel.first);
          arguments[position] = values.contains(name) ? KernelArg(values.at(name))
                                                      : KernelArg::start_of(run.buffers.at(name));
        }
        device.launch(*kernel.second, shape, arguments);
      });
}

void PreparedSteps::add(const Description::FillStep& step, const Case& subject) {
  const BufferSpec& buffer = buffer_named(step.buffer);
  const auto as_item = [type = buffer.type, text = step.value](long double number) {
    const auto item = fit_scalar(type, number);
    if (!item)
      throw Unsupported("argument_range",
                        fmt::format("a fill with {} is beyond {}", text, name_of(type)));
    return *item;
  };
  auto number = parse_number(step.value);
  if (!number &&
      !kernel_support(find_suite(subject.suite)).kernel_values(subject, {}).contains(step.value))
    number = evaluate_number(step.value, subject);
  if (number) as_item(*number);
  steps_.emplace_back([&device = device_, fill = BufferKernel(device_, "fill_items", buffer.type),
                       step, number, as_item](const Bindings& run, const Values& values) {
    const Buffer& out = run.buffers.at(step.buffer);
    const Scalar item = as_item(number ? *number : values.at(step.value).number());
    launch_groups(device, *fill.kernel, ceil_div(out.count, fill.shape.tile()), fill.shape.wg,
                  {out}, {item.bits, out.count});
  });
}

void PreparedSteps::add(const Description::CopyStep& step, const Case& /*subject*/) {
  const BufferSpec& from = buffer_named(step.from);
  const BufferSpec& to = buffer_named(step.to);
  if (from.type != to.type) {
    throw Error(fmt::format("a copy cannot turn {}, of {}, into {}, of {}; narrow the domain",
                            from.name, name_of(from.type), to.name, name_of(to.type)));
  }
  if (to.overwrites == from.name) return;
  steps_.emplace_back([&device = device_, copy = BufferKernel(device_, "copy_items", from.type),
                       step,
                       count = std::min(from.count, to.count)](const Bindings& run, const Values&) {
    launch_groups(device, *copy.kernel, ceil_div(count, copy.shape.tile()), copy.shape.wg,
                  {run.buffers.at(step.from), run.buffers.at(step.to)}, {count});
  });
}

void PreparedSteps::add(const Description::LoopStep& step, const Case& subject) {
  i64 first = 0;
  i64 last = -1;
  try {
    first = evaluate_signed(step.first, subject);
    last = evaluate_signed(step.last, subject);
  } catch (const UndefinedValue&) {
    // Such as log2(n), when there is nothing to do.
    const auto is_empty = [&](const std::string& axis) { return subject[axis] == "0"; };
    if (std::ranges::none_of(find_suite(subject.suite).size_axes(), is_empty)) throw;
    return;
  }
  if (first < 0 && first <= last)
    throw Error(fmt::format("the loop over {} starts below 0", step.variable));
  Case inside = subject;
  inside.axes.emplace_back(step.variable, "");
  for (i64 value = first; value <= last; ++value) {
    constexpr u64 most_trips = 100'000;
    if (++trips_ > most_trips)
      throw Unsupported("launch_count", fmt::format("the loops make over {} trips", most_trips));
    inside.axes.back().second = std::to_string(value);
    add_all(step.body, inside);
  }
}

}  // namespace lockstep
