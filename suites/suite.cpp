#include "suites/suite.hpp"

#include "suites/suite_jobs.hpp"

namespace lockstep {

Suite::Suite(std::string name, std::string summary, std::vector<Axis> axes)
    : name_(std::move(name)), summary_(std::move(summary)), axes_(std::move(axes)) {
  axes_.push_back({"impl", "whose code runs", Axis::Kind::name, {"lockstep"}, "lockstep"});
  for (const Axis& axis : axes_) {
    if (axis.steers_plan) variant_axes_.push_back(axis.name);
  }
}

const Axis* Suite::find_axis(std::string_view name) const {
  for (const Axis& axis : axes_) {
    if (axis.name == name) return &axis;
  }
  return nullptr;
}

void Suite::add_parameter(const std::string& name, bool takes_words) const {
  auto axis = std::ranges::find(axes_, name, &Axis::name);
  if (axis == axes_.end()) {
    // By name, so that an id does not depend on the order in which descriptions were given.
    const auto place = std::ranges::find_if(axes_, [&](const Axis& other) {
      return other.name == "impl" || (other.is_parameter() && other.name > name);
    });
    axis =
        axes_.insert(place, Axis{name, "a kernel's parameter", Axis::Kind::amount, {"auto"}, "auto"}
                                .steering()
                                .tacit());
    axis->is_listed_only = true;
    variant_axes_.push_back(name);
  }
  if (!axis->is_parameter()) throw UsageError(name_ + " has an axis of this name already");
  if (takes_words) axis->kind = Axis::Kind::name;
}

Case Suite::open_case() const {
  Case open{name_, {}};
  for (const Axis& axis : axes_) open.axes.emplace_back(axis.name, "");
  return open;
}

Case Suite::complete(Case partial) const {
  for (const Axis& axis : axes_) {
    if (!partial.has(axis.name)) partial.set(axis.name, axis.fallback);
  }
  return partial;
}

const KernelSupport& kernel_support(const Suite& suite) {
  static const KernelSupport none;
  return does<KernelSupport>(suite) ? job_of<KernelSupport>(suite) : none;
}

Applied PrimitiveSuite::applied(const Case& subject, const HostArrays& outputs) const {
  for (const BufferSpec& buffer : buffers(subject)) {
    if (buffer.role == BufferSpec::Role::output)
      return {outputs.at(buffer.name), "",
              outputs.contains("values_out") ? outputs.at("values_out") : HostArray()};
  }
  throw Error(name() + " has no output");
}

Traffic Suite::traffic(const Case& subject) const {
  Traffic traffic{subject.count("n"), 0};
  for (const BufferSpec& buffer : buffers(subject)) traffic.bytes += buffer.bytes();
  return traffic;
}

}  // namespace lockstep
