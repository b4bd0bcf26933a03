// The values of a contract's inputs.
#pragma once

#include "contracts/contract.hpp"

namespace lockstep {

enum class Noise : u8 {
  uniform,
  with_ends,  ///< a quarter of the items are zero or an end of the range
  /// Floats from one half of the range, so that they share a sign where the range is symmetric.
  /// Integers all at that end, which fills a counter fastest. Equal floats would be no fair test,
  /// since their variance is all rounding error.
  low,
  high,
};

HostArray make_noise(const ContractBuffer& buffer, const Case& subject, Noise kind, u64 seed);

/// Gives one item in the middle another value of the buffer's range.
void change_one_item(const ContractBuffer& buffer, const HostArray& items);

}  // namespace lockstep
