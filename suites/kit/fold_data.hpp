// Inputs for reductions and scans, built so that a fault stays visible in the result.
#pragma once

#include <span>

#include "primitives/common/kernel_parameters.hpp"
#include "suites/kit/data.hpp"

namespace lockstep {

/// `generate`, except that `affine` items have odd slopes, and that the extremes of a float sum
/// give the same NaNs and infinities in any order.
HostArray generate_operands(const Algebra& algebra, std::string_view kind, u64 n, u64 seed);

/// Small non-zero multiples of `unit`, with random signs and a non-zero total, whose float sums are
/// exact in any order. Where the transform drops the signs, enough of them are zero to keep that
/// true.
HostArray exactly_summable(const Algebra& algebra, u64 n, u64 seed, double unit = 1);

/// Powers of two at which those sums stay exact.
struct ExactUnits {
  double fraction;  ///< every item is below 1
  double least;
  double most;
};
ExactUnits exact_units(const Algebra& algebra);

/// Zeros, and two floats whose sum is exact but needs every bit of the type.
HostArray two_full_items(ElementType type, u64 n, u64 seed);

/// Every item is the value furthest from the extreme that `op` seeks.
HostArray all_losing(Op op, ElementType type, u64 n, bool takes_infinity);

/// Noisy values that trend towards the extreme that `op` seeks, so its result keeps changing.
HostArray drifting(Op op, ElementType type, u64 n, u64 seed);

/// Uniform floats, of which the first and about half of the rest are NaN.
HostArray among_nans(ElementType type, u64 n, u64 seed);

/// Values far from the extreme that `op` seeks, with nearer ones at `places`. None passes zero, so
/// an identity of zero shows.
HostArray planted(Op op, ElementType type, u64 n, u64 seed, std::span<const u64> places);

}  // namespace lockstep
