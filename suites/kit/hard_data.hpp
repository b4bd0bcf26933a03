// Inputs without NaN that show a kernel's assumptions about its values: that they are small, that
// they are far apart, or that they are the same as last time.
#pragma once

#include "core/host_array.hpp"
#include "suites/suite.hpp"

namespace lockstep {

struct HardData {
  std::string name;
  std::function<HostArray()> make;
};

/// Type limits without NaN, wide magnitudes of each sign, and near ties.
std::vector<HardData> hard_values(ElementType type, u64 n, u64 seed, const Layout& layout);

/// Tells apart the trials that `hard_values` gives for two layouts.
std::string hard_key(ElementType type, const Layout& layout);

/// Magnitudes spread evenly over the exponents, or the widths, that the type has.
HostArray wide_magnitudes(ElementType type, u64 n, u64 seed, bool is_negative);

/// A copy with one item set to `value`, or by default to a random one.
HostArray with_item_changed(const HostArray& items, u64 seed, std::optional<Scalar> value = {});

/// Whether a case also gets a trial with one item changed.
bool tries_a_changed_item(u64 n, const Layout& layout);

/// Appends as many of `extras` as the case can afford: all of them for another's implementation,
/// and otherwise one, which changes with `n`, so that a sweep still meets each.
void add_affordable(std::vector<TrialRecipe>& recipes, std::vector<TrialRecipe> extras, u64 n,
                    const Layout& layout);

}  // namespace lockstep
