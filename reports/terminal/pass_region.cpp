#include "reports/terminal/pass_region.hpp"

#include <fmt/format.h>

#include <bit>

#include "core/launch.hpp"
#include "support/text.hpp"

namespace lockstep {

void PassRegion::add(const CaseResult& result) {
  const bool failed = is_failure(result.status);
  const std::string size = result.axis("n");
  // With nothing to compute, any kernel is right.
  if (!failed && (result.status != Status::pass || size == "0")) return;
  const auto note = [&](Count& count) { ++(failed ? count.failed : count.passed); };
  note(total_);
  for (const auto& [axis, value] : result.axes) {
    if (axis != "n" && value != "auto") note(values_[axis][value]);
  }
  const u64 n = is_digits(size) ? std::stoull(size) : 0;
  note(sizes_["n"][std::bit_ceil(n)]);

  const std::string shape = result.used("wg");
  if (shape.empty() || shape == "auto") return;
  const u64 wg = Extent::parse(shape).total();
  const u64 tile = wg * (is_digits(result.used("items")) ? std::stoull(result.used("items")) : 1);
  note(sizes_["wg"][wg]);
  if (std::has_single_bit(wg)) note(properties_["power-of-two wg"]);
  if (wg % 32 == 0) note(properties_["wg that is a multiple of 32"]);
  if (wg % 64 == 0) note(properties_["wg that is a multiple of 64"]);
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
    for (const auto& [size, count] : counts) {
      if (count.failed > 0) break;
      passed += count.passed;
      consider(fmt::format("{} up to {}", axis, size), passed, 1);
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
  const u64 others = total_.passed + total_.failed - best_passed;
  if (best_passed == 0)
    return fmt::format("fails {} of {} cases, by no rule", total_.failed, others);
  return fmt::format("passes for {} only ({} of the other {} cases fail)", best_rule, total_.failed,
                     others);
}

}  // namespace lockstep
