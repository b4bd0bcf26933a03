// The extra trials, which a right implementation must never fail.

#include <gtest/gtest.h>

#include <cmath>

#include "runner/execution/trial_cache.hpp"
#include "suites/kit/hard_data.hpp"

namespace lockstep {
namespace {

bool has_nan(const HostArray& items) {
  for (u64 index = 0; index < items.size(); ++index) {
    if (std::isnan(items.at(index).number())) return true;
  }
  return false;
}

TEST(Trials, APeerWithoutNanNeverGetsOursFromTheCache) {
  const Suite& suite = find_suite("bucket_sort");
  const Case subject = suite.complete(Case::parse("bucket_sort/type=f32/n=200"));
  TrialCache cache;
  for (const bool takes_nan : {true, false}) {
    bool saw_nan = false;
    for (const TrialRecipe& recipe : suite.trials(subject, {.takes_nan = takes_nan}, {})) {
      saw_nan = has_nan(cache.get("problem", recipe, 1)->inputs.at("in")) || saw_nan;
    }
    EXPECT_EQ(saw_nan, takes_nan);
  }
}

TEST(Trials, HardValuesKeepToWhatAnImplementationTakes) {
  for (const ElementType type : {ElementType::f16, ElementType::f32, ElementType::f64}) {
    for (u64 seed = 0; seed < 4; ++seed) {
      for (const HardData& data :
           hard_values(type, 500, seed, {.takes_nan = false, .takes_infinity = false})) {
        const HostArray items = data.make();
        for (u64 index = 0; index < items.size(); ++index) {
          const long double item = items.at(index).number();
          ASSERT_TRUE(std::isfinite(item) && (item != 0 || !std::signbit(item))) << data.name;
        }
      }
    }
  }
}

}  // namespace
}  // namespace lockstep
