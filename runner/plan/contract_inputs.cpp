#include "runner/plan/contract_inputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "contracts/contract_suite.hpp"
#include "formats/array_file.hpp"
#include "suites/kit/expression.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

const Contract& contract_of(const Suite& suite) { return ContractSuite::of(suite)->contract(); }

template <class Work>
auto with_file_named(const std::string& path, const Work& work) {
  try {
    return work();
  } catch (const UsageError& error) {
    throw UsageError(path + ": " + error.what());
  }
}

void take_axes_from(const ShapedArray& file, const ContractBuffer& buffer, const Suite& suite,
                    PlanRequest& request) {
  const auto settle = [&](const std::string& axis, const std::string& value) {
    if (suite.find_axis(axis) != nullptr && request.values_asked(axis).empty())
      request.axes.push_back({axis, {value}});
  };
  const std::string type = name_of(file.items.type());
  const auto& axes = contract_of(suite).axes;
  // NumPy saves f64 and i64 unless it is told otherwise, so only a listed type is taken as meant.
  const auto types = std::ranges::find(axes, buffer.type, &AxisList::axis);
  if (types != axes.end() && contains(types->values, type)) settle(buffer.type, type);
  if (file.shape.size() != buffer.shape.size()) return;
  for (size_t dimension = 0; dimension < file.shape.size(); ++dimension)
    settle(buffer.shape[dimension], std::to_string(file.shape[dimension]));
}

}  // namespace

ContractInputs::ContractInputs(const std::vector<std::string>& arguments, PlanRequest& request) {
  std::erase_if(request.sweeps,
                [](const Sweep& sweep) { return ContractSuite::of(*sweep.suite) == nullptr; });
  const Suite& suite = *request.sweeps.at(0).suite;
  if (request.sweeps.back().suite != &suite)
    throw UsageError("--input is for one contract at a time; name it, as in `lockstep run " +
                     suite.name() + " ...`");
  const Contract& contract = contract_of(suite);
  std::vector<std::string> names = contract.buffer_names();
  names.resize(contract.inputs.size());
  for (const std::string& argument : arguments) {
    const size_t equals = argument.find('=');
    const bool has_name = equals != std::string::npos && is_identifier(argument.substr(0, equals));
    const std::string name = has_name            ? argument.substr(0, equals)
                             : names.size() == 1 ? names[0]
                                                 : "";
    if (!contains(names, name) || files_.contains(name))
      throw UsageError(fmt::format("--input {}: expected NAME=FILE, once for any of: {}", argument,
                                   join(names, ", ")));
    const std::string path = has_name ? argument.substr(equals + 1) : argument;
    const std::string bytes = read_file(path, host_memory_bytes() / 2);
    files_[name] = {path, with_file_named(path, [&] { return parse_whole_npy(bytes); })};
    take_axes_from(files_[name].array, *contract.find_input(name), suite, request);
  }
  request.reads_file = true;
  request.file_items = 0;
}

std::string ContractInputs::misfit(const Case& subject) const {
  for (const auto& [name, file] : files_) {
    const ContractBuffer& buffer = *contract_of(find_suite(subject.suite)).find_input(name);
    const ArraySpec spec = buffer.in(subject);
    const bool is_flat = file.array.shape.size() <= 1 && file.array.items.size() == spec.count();
    if (file.array.shape != spec.shape && !is_flat)
      return fmt::format("{} has the shape ({}), and {}[{}] is ({}); give the axes with -a",
                         file.path, fmt::join(file.array.shape, ", "), name,
                         join(buffer.shape, ", "), fmt::join(spec.shape, ", "));
  }
  return "";
}

void ContractInputs::fit(Plan& plan) const {
  std::string why;
  std::set<std::pair<std::string, ElementType>> tried;
  std::erase_if(plan.cases, [&](const PlannedCase& planned) {
    const Case subject = Case::parse(planned.id);
    const std::string own = misfit(subject);
    if (why.empty()) why = own;
    for (const auto& entry : files_) {
      const ElementType type =
          contract_of(find_suite(subject.suite)).find_input(entry.first)->in(subject).type;
      if (tried.emplace(entry.first, type).second)
        with_file_named(entry.second.path,
                        [&] { return converted(entry.second.array.items, type); });
    }
    return !own.empty();
  });
  if (plan.cases.empty()) throw UsageError(why);
  require_a_case_for_each_value(plan, why);
}

HostArrays ContractInputs::arrays() const {
  HostArrays arrays;
  for (const auto& [name, file] : files_) arrays[contract_input_name(name)] = file.array.items;
  return arrays;
}

}  // namespace lockstep
