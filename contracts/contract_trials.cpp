#include "contracts/contract_trials.hpp"

#include <fmt/format.h>

#include "contracts/host_function.hpp"
#include "contracts/noise.hpp"
#include "contracts/tolerance.hpp"
#include "contracts/trial_store.hpp"
#include "formats/array_file.hpp"
#include "support/hash.hpp"
#include "support/random.hpp"

namespace lockstep {
namespace {

/// Makes and judges one trial.
struct ContractTrial {
  const ContractSuite* suite;
  Case subject;
  DataSource source;
  Noise noise = Noise::uniform;
  bool has_changed_item = false;

  /// The same for every shape, implementation and device.
  [[nodiscard]] std::string key(const std::string& part) const {
    return fmt::format("{} {} {} {} {}", subject.id_without(suite->variant_axes()),
                       static_cast<int>(noise), has_changed_item, source.seed, part);
  }

  [[nodiscard]] HostArrays call(const HostFunction& function, const HostArrays& inputs) const {
    const auto make = [&] {
      return TrialStore::Entry{call_host_function(
          {suite->contract(), function, subject, inputs,
           random_at(source.seed, static_cast<u64>(noise)) >> 33U, source.host_work})};
    };
    return TrialStore(source.host_work).get(key(function.role), true, make).arrays;
  }

  [[nodiscard]] HostArrays make_inputs() const {
    const Contract& contract = suite->contract();
    HostArrays from_files;
    HostArrays inputs;
    for (const ContractBuffer& input : contract.inputs) {
      const auto file = source.companions.find(contract_input_name(input.name));
      if (file != source.companions.end()) {
        inputs[input.name] = from_files[input.name] =
            converted(file->second, subject.type_named(input.type));
        continue;
      }
      const u64 seed = random_at(source.seed + static_cast<u64>(noise), hash_number(input.name));
      inputs[input.name] = make_noise(input, subject, noise, seed);
      if (has_changed_item) change_one_item(input, inputs[input.name]);
    }
    if (!contract.generator) return inputs;
    for (const auto& [name, items] : call(*contract.generator, inputs)) {
      if (!from_files.contains(name)) inputs[name] = items;
    }
    return inputs;
  }

  [[nodiscard]] Verdict check(const Trial& trial, const HostArrays& outputs,
                              const Layout& layout) const {
    const Contract& contract = suite->contract();
    if (contract.reference)
      return judge_outputs(contract, subject, trial.inputs, trial.expected, outputs);
    const auto first = TrialStore(source.host_work).get(key("first outputs"), false, [&] {
      return TrialStore::Entry{outputs, layout.title};
    });
    Verdict verdict = judge_outputs(contract, subject, trial.inputs, first.arrays, outputs);
    if (verdict.difference) verdict.difference->origin = first.origin;
    return verdict;
  }

  Trial operator()() const {
    Trial trial{make_inputs(), {}, {}, std::bind_front(&ContractTrial::check, *this)};
    if (const auto& reference = suite->contract().reference)
      trial.expected = call(*reference, trial.inputs);
    return trial;
  }
};

}  // namespace

std::vector<TrialRecipe> contract_trials(const ContractSuite& suite, const Case& subject,
                                         const Layout& layout, const DataSource& source) {
  std::vector<TrialRecipe> recipes;
  const auto add = [&](const char* name, Noise noise, bool has_changed_item = false) {
    recipes.push_back({name, std::to_string(source.seed),
                       ContractTrial{&suite, subject, source, noise, has_changed_item},
                       has_changed_item});
  };
  if (subject["data"] == "file") {
    add("your data", Noise::uniform);
    return recipes;
  }
  const u64 weight = suite.weight(subject);
  add("uniform data", Noise::uniform);
  if (weight <= (layout.is_on_checker ? 1 << 12 : 1 << 24))
    add("uniform data with one item changed", Noise::uniform, true);
  add("data from the top of its range", Noise::high);
  if (weight > (layout.is_on_checker ? 1 << 12 : 1 << 20)) return recipes;
  add("data from the bottom of its range", Noise::low);
  add("data with zeros and the ends of its range", Noise::with_ends);
  return recipes;
}

bool has_outputs_to_agree_with(const ContractSuite& suite, const Case& subject,
                               const DataSource& source) {
  return TrialStore(source.host_work)
      .has(ContractTrial{&suite, subject, source}.key("first outputs"));
}

}  // namespace lockstep
