#include "suites/kit/fold_trials.hpp"

#include <fmt/format.h>

#include <cmath>

#include "suites/kit/comparison.hpp"
#include "suites/kit/fold_data.hpp"
#include "support/hash.hpp"
#include "support/random.hpp"

namespace lockstep {
namespace {

Trial exact_trial(const Fold& fold, const HostArray& in, std::optional<Scalar> init) {
  Trial trial{{{"in", in}}, {}, {{"out", fold.expected(in, init)}}, check_arithmetic};
  if (init) trial.values["init"] = *init;
  return trial;
}

/// The case's `init` could hide an extra trial's data, so that trial uses `value` in its place.
std::optional<Scalar> init_like(const Fold& fold, long double value) {
  return fold.init ? fit_scalar(fold.algebra.acc, value) : std::nullopt;
}

}  // namespace

std::vector<TrialRecipe> fold_trials(const Fold& fold, const Case& subject, const Layout& layout,
                                     const DataSource& source) {
  const Algebra& algebra = fold.algebra;
  const u64 n = subject.count("n");
  const u64 seed = source.seed;
  const bool is_float_sum = algebra.op == Op::add && is_float(algebra.acc);
  const auto own_data = [=, kind = subject["data"]] {
    Trial trial = exact_trial(
        fold, source.file ? source.file->slice(0, n) : generate_operands(algebra, kind, n, seed),
        fold.init);
    if (is_float_sum) {
      trial.check = [fold](const Trial& self, const HostArrays& outputs, const Layout& layout) {
        return fold.check_sums(self.inputs.at("in"), outputs.at("out"), layout);
      };
    }
    return trial;
  };
  std::vector<TrialRecipe> recipes = {{subject["data"] + " data", fold.key, own_data}};
  if (n == 0) return recipes;

  if (is_float_sum) {
    const auto exact = [=] {
      return exact_trial(fold, exactly_summable(algebra, n, seed), init_like(fold, 7));
    };
    recipes.push_back({"exactly summable data", fold.key, exact});
  }
  if (algebra.op != Op::min && algebra.op != Op::max) return recipes;

  const auto drift = [=] {
    const HostArray in = drifting(algebra.op, algebra.type, n, seed);
    return exact_trial(fold, in, init_like(fold, in.at(n / 3).number()));
  };
  recipes.push_back({"drifting data", fold.key, drift});
  if (is_float(algebra.type) && layout.takes_nan) {
    const auto with_nans = [=] {
      return exact_trial(fold, among_nans(algebra.type, n, seed), init_like(fold, std::nanl("")));
    };
    recipes.push_back({"data among NaNs", fold.key, with_nans});
  }
  for (const auto& places : fold.planted_places) {
    const auto plant = [=] {
      const HostArray in = planted(algebra.op, algebra.type, n, seed, places);
      return exact_trial(fold, in, init_like(fold, in.at(n / 3).number()));
    };
    recipes.push_back(
        {"a planted extreme", fold.key + hash_bytes(std::as_bytes(std::span(places))), plant});
  }
  return recipes;
}

std::vector<std::vector<u64>> tile_edges(u64 n, const Layout& layout, u64 seed) {
  if (n == 0) return {};
  Random random(seed + n);
  const u64 boundary = random.below(ceil_div(n, layout.tile()) / 2 + 1) * layout.tile();
  const u64 place = std::min(boundary - (boundary > 0 ? random.below(2) : 0), n - 1);
  return {{place}, {n - 1}};
}

}  // namespace lockstep
