// What atomics and AMD's own instructions compute. Numbers travel as their bits.
#pragma once

#include "checker/program/module_format.hpp"
#include "core/element_type.hpp"

namespace lockstep::checker {

/// What the word holds afterwards.
u64 atomic_result(Atomic operation, u64 bytes, u64 old, u64 operand, u64 expected);
/// Whether the atomic is a read in effect: a load, a swap that fails, or one such as adding 0.
bool only_reads(Atomic operation, u64 old, u64 operand, u64 expected);

/// `operation` is an Arithmetic, and `bytes` is the size of `a`. An instruction that approximates
/// gives the rounded true value here.
u64 compute(u64 operation, u64 bytes, u64 a, u64 b, u64 c);

}  // namespace lockstep::checker
