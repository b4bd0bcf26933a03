#include "suites/kit/values.hpp"

#include "suites/kit/data.hpp"
#include "suites/kit/suite_support.hpp"

namespace lockstep {

Axis values_axis() {
  return Axis::of_words("values", "the type of what moves with each key", {"none", "u32", "u64"});
}

Axis stable_axis() {
  return Axis::of_words("stable", "whether ties keep their order", {"false", "true"});
}

std::optional<ElementType> values_type(const Case& subject) {
  return subject.has("values") && subject["values"] != "none"
             ? std::optional(subject.type("values"))
             : std::nullopt;
}

std::vector<BufferSpec> with_values(std::vector<BufferSpec> specs, const Case& subject) {
  const auto type = values_type(subject);
  if (!type) return specs;
  for (BufferSpec twin : {specs.at(0), specs.at(1)}) {
    twin.name = "values_" + twin.name;
    twin.type = *type;
    if (!twin.overwrites.empty()) twin.overwrites = "values_in";
    specs.push_back(twin);
  }
  return specs;
}

std::string values_parameters(const Case& subject) {
  return values_type(subject) ? "#define HAS_VALUES 1\ntypedef " + subject["values"] + " V;\n" : "";
}

HostArray values_for(ElementType type, u64 n, const DataSource& source) {
  if (source.companions.contains("values"))
    return with_bits_as(source.companions.at("values").slice(0, n), type);
  return tabulate(
      type, n, []<class T>(T, u64 index) { return convert<T>((index + 1) * 0x9e3779b97f4a7c15U); });
}

HostArray with_bits_as(const HostArray& items, ElementType type) {
  HostArray result(type, items.size());
  for (u64 index = 0; index < items.size(); ++index)
    result.set(index, {type, items.at(index).bits});
  return result;
}

HostArray on_host_if_any(const Bindings& run, const std::string& name) {
  return run.buffers.contains(name) ? on_host(run.buffers.at(name)) : HostArray();
}

}  // namespace lockstep
