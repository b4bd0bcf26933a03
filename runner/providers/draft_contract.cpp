#include "runner/providers/draft_contract.hpp"

#include <nlohmann/json.hpp>

#include "suites/kit/expression.hpp"
#include "suites/suite.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

/// A name that the contract's format leaves free.
std::string name_in_contract(const KernelSignature::Parameter& parameter, size_t position) {
  if (parameter.name.empty()) return "argument_" + std::to_string(position);
  const std::array taken = {"wg", "impl", "data", "rng", "seed", "where", "type"};
  const bool is_taken = parameter.is_pointer() ? parameter.name == "rng" || parameter.name == "type"
                                               : contains(taken, parameter.name);
  return parameter.name + (is_taken ? "_" : "");
}

}  // namespace

void draft_contract(const KernelSignature& kernel, nlohmann::ordered_json& description) {
  using Json = nlohmann::ordered_json;
  const std::string name = kernel.name.substr(kernel.name.rfind(':') + 1);
  const bool is_taken = std::ranges::count(built_in_suites(), name, &Suite::name) > 0;
  Json axes = Json::object();
  const auto type_of = [&](const KernelSignature::Parameter& parameter) {
    const std::string type = parameter.element_type();
    if (type.empty()) axes["type"] = {"f32"};
    return type.empty() ? "type" : type;
  };
  std::vector<std::string> sizes;
  Json arguments = Json::array();
  for (const auto& parameter : kernel.parameters) {
    const std::string own = name_in_contract(parameter, arguments.size());
    const std::string type = type_of(parameter);
    if (parameter.is_local()) {
      arguments.push_back({{"local", "wg * sizeof(" + type + ")"}});
    } else if (parameter.is_pointer()) {
      arguments.push_back(own);
    } else {
      const bool is_size = type != "type" && !is_float(parse_element_type(type)) &&
                           !mentions(parameter.type, "bool");
      if (is_size) sizes.push_back(own);
      axes[own] = is_size                            ? Json{1, 33, 100}
                  : mentions(parameter.type, "bool") ? Json{0, 1}
                                                     : Json{0.5};
      arguments.push_back({{type, own}});
    }
  }
  if (sizes.empty()) axes[sizes.emplace_back("n")] = {256, 1024};

  Json contract = {{"name", is_taken ? "my_" + name : name},
                   {"axes", {}},
                   {"inputs", Json::object()},
                   {"outputs", Json::object()}};
  for (size_t position = 0; position < kernel.parameters.size(); ++position) {
    const auto& parameter = kernel.parameters[position];
    if (!parameter.is_pointer() || parameter.is_local()) continue;
    contract[parameter.points_to_const() ? "inputs" : "outputs"][name_in_contract(
        parameter, position)] = {{"type", type_of(parameter)}, {"shape", sizes}};
  }
  const std::string instance = kernel.instance();
  if (has_text(instance, "{type}")) axes["type"] = {"f32"};
  contract["axes"] = axes;
  description["contract"] = contract;
  description["launches"] = {{{"kernel", instance},
                              {"groups", "ceil_div(" + join(sizes, " * ") + ", wg)"},
                              {"wg", "wg"},
                              {"args", arguments}}};
}

}  // namespace lockstep
