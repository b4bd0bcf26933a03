#pragma once

#include <span>

#include "core/element_type.hpp"

namespace lockstep::reference {

/// Sorts the suffixes of `in` followed by a sentinel below every byte, and writes the byte before
/// each to `out`, which is one longer. Returns where the sentinel went, which is written as 0.
///
///     "banana" gives "annb\0aa" and 4.
u32 bwt(std::span<const u8> in, std::span<u8> out);

/// Undoes `bwt` into `out`, which is one shorter than `in`. Returns false if `in` and `primary` are
/// no transform of anything.
///
///     "annb\0aa" and 4 give "banana".
bool inverse_bwt(std::span<const u8> in, u64 primary, std::span<u8> out);

/// Whether inverting `out` gives `in`. No other `out` and `primary` than those of `bwt` can, so
/// this is an exact check in linear time.
bool inverts_to(std::span<const u8> out, u64 primary, std::span<const u8> in);

}  // namespace lockstep::reference
