#include "reports/terminal/pass_region.hpp"

#include <fmt/format.h>

#include <bit>

#include "core/launch.hpp"
#include "support/text.hpp"

namespace lockstep {

void PassRegion::add(const CaseResult& result) {
  const bool failed = is_failure(result.status);
  // With nothing to compute, any kernel is right.
  if (!failed && (result.status != Status::pass || result.axis("n") == "0")) return;
  ++(failed ? total_.failed : total_.passed);
  note_in_rules(result);
}

void PassRegion::add_counterexample(const CaseResult& failure) { note_in_rules(failure); }

void PassRegion::note_in_rules(const CaseResult& result) {
  const std::string size = result.axis("n");
  const auto note = [&](Count& count) {
    ++(is_failure(result.status) ? count.failed : count.passed);
  };
  for (const auto& [axis, value] : result.axes) {
    if (axis != "n" && value != "auto") note(values_[axis][value]);
    if (result.size && axis != "n" && axis != "wg" && is_digits(value))
      note(sizes_[axis][std::stoull(value)]);
  }
  const u64 n = is_digits(size) ? std::stoull(size) : 0;
  if (!size.empty()) note(sizes_["n"][n]);

  const std::string shape = result.used("wg");
  if (shape.empty() || shape == "auto") return;
  const u64 wg = Extent::parse(shape).total();
  const u64 tile = wg * (is_digits(result.used("items")) ? std::stoull(result.used("items")) : 1);
  note(sizes_["wg"][wg]);
  if (std::has_single_bit(wg)) note(properties_["power-of-two wg"]);
  if (wg % 32 == 0) note(properties_["wg that is a multiple of 32"]);
  if (wg % 64 == 0) note(properties_["wg that is a multiple of 64"]);
  if (result.size) return;
  if (n % tile == 0) note(properties_["n that fills whole groups"]);
  if (n <= tile) note(properties_["n that fits one group"]);
  if (n <= 2 * tile) note(properties_["n that fits two groups"]);
}

std::string PassRegion::describe() const {
  if (total_.failed == 0) return "passes everywhere it ran";
  if (total_.passed == 0) return "fails everywhere it ran";
  std::string best_rule;
  u64 best_passed = 0;
  double best_score = 0;
  // A rule with more freedom fits by chance more easily, so it has to explain more.
  const auto consider = [&](const std::string& rule, u64 passed, size_t freedom) {
    const double score = static_cast<double>(passed) / (1 + 0.15 * static_cast<double>(freedom));
    if (score > best_score)
      std::tie(best_rule, best_passed, best_score) = std::tie(rule, passed, score);
  };
  for (const auto& [rule, count] : properties_) {
    if (count.failed == 0) consider(rule, count.passed, 0);
  }
  for (const auto& [axis, counts] : sizes_) {
    u64 passed = 0;
    u64 tried = 0;
    for (const auto& [size, count] : counts) {
      if (count.failed > 0) break;
      passed += count.passed;
      // A size between two that passed may still fail.
      const bool has_gaps = size - counts.begin()->first != tried++;
      consider(fmt::format("{}{} up to {}", axis, has_gaps ? " tried" : "", size), passed, 1);
    }
  }
  for (const auto& [axis, counts] : values_) {
    std::vector<std::string> clean;
    u64 passed = 0;
    for (const auto& [value, count] : counts) {
      if (count.failed > 0) continue;
      clean.push_back(value);
      passed += count.passed;
    }
    consider(axis + "=" + join(clean, ","), passed, counts.size());
  }
  const u64 all = total_.passed + total_.failed;
  const u64 others = all - best_passed;
  // That failures which fell at random would all have missed the rule's cases.
  double chance = 1;
  for (u64 failure = 0; failure < total_.failed; ++failure) {
    chance *= static_cast<double>(others - failure) / static_cast<double>(all - failure);
  }
  constexpr u64 least_support = 5;
  if (best_passed < least_support || chance > 0.001) {
    return fmt::format("fails {} of {} cases, by no clear rule", total_.failed, all);
  }
  return fmt::format("passes for {} only ({} of the other {} cases fail)", best_rule, total_.failed,
                     others);
}

}  // namespace lockstep
