#include "runner/tuning/kernel_tuning.hpp"

#include "runner/providers/kernel_description.hpp"
#include "suites/kit/expression.hpp"
#include "support/text.hpp"

namespace lockstep {

std::vector<std::vector<Case>> shapes_by_problem(const PreparedRun& run, const Target& target) {
  std::vector<std::vector<Case>> problems;
  std::map<std::string, size_t> places;
  for (const PlannedCase& planned : run.plan.cases) {
    if (run.admit(planned, target).kind != Admission::Kind::runs) continue;
    const Case subject = Case::parse(planned.id);
    const std::string problem = subject.id_without(find_suite(subject.suite).variant_axes());
    const size_t place =
        places.try_emplace(problem + "/" + subject["impl"], places.size()).first->second;
    problems.resize(places.size());
    problems[place].push_back(subject);
  }
  return problems;
}

std::string options_to_take_away(const ProviderInfo& provider, const Case& subject) {
  std::vector<std::string> options;
  for (const KernelDescription& description : describe_kernels(provider.path)) {
    if (description.suite->name() != subject.suite) continue;
    const Case sized =
        kernel_support(*description.suite).numbered(description.scope.untuned(subject));
    if (description.has_prelude)
      options.insert(options.end(), {"-DWG=" + sized["wg"], "-DITEMS=" + sized["items"]});
    for (const auto& [name, value] : description.defines)
      options.push_back(
          shell_word(std::string("-D").append(name).append("=") + substitute(value, sized)));
    if (!description.options.empty()) options.push_back(substitute(description.options, sized));
  }
  return join(options, " ");
}

}  // namespace lockstep
