#pragma once

#include "core/host_array.hpp"

namespace lockstep::reference {

/// `low_byte` compares only the keys' low 8 bits, so different keys tie.
enum class SortOrder : u8 { ascending, descending, low_byte };

/// Keys sort as these numbers do. For floats that is IEEE 754's total order: -NaN, -inf, ..., -0,
/// +0,
/// ..., +inf, +NaN.
class SortRank {
 public:
  SortRank(ElementType type, SortOrder order)
      : order_(order),
        sign_(u64{1} << (8 * size_of(type) - 1)),
        is_float_(is_float(type)),
        is_signed_(is_float_ || is_signed_integer(type)) {}

  u64 operator()(u64 bits) const {
    if (order_ == SortOrder::low_byte) return bits & 0xffU;
    if (is_float_ && (bits & sign_) != 0) bits ^= sign_ - 1;
    if (is_signed_) bits ^= sign_;
    return order_ == SortOrder::descending ? ~bits : bits;
  }

 private:
  SortOrder order_;
  u64 sign_;
  bool is_float_;
  bool is_signed_;
};

/// Sorts each tile of keys, and the values with them unless those are empty. Ties keep their order.
///
///     tiles of 4: [4 1 3 2 9 7] gives [1 2 3 4 7 9].
void block_sort(SortOrder order, u64 tile, const HostArray& in, const HostArray& out,
                const HostArray& values_in = {}, const HostArray& values_out = {});

/// Likewise for each segment, from one u64 of `offsets` up to the next. Keys in none are copied.
///
///     offsets [0 3 3 5]: [4 1 3 9 7 2] gives [1 3 4 7 9 2].
void segmented_sort(SortOrder order, const HostArray& offsets, const HostArray& in,
                    const HostArray& out, const HostArray& values_in = {},
                    const HostArray& values_out = {});

/// All of `in`, ascending.
void sort(const HostArray& in, const HostArray& out);

}  // namespace lockstep::reference
