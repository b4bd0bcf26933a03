// Stands in for the prelude and the parameters that Lockstep generates, so that wg_reduce.cl and
// block_sort.cl can be included in a program of your own. Define WG first, and for wg_reduce the
// type ACC, OP(a, b) and IDENTITY. There are no barriers.
#pragma once

#define LOCKSTEP_STANDALONE
#define LOCKSTEP_SIMULATOR 0
#define LOCKSTEP_SM 0
#ifdef cl_khr_fp64
#define LOCKSTEP_FP64 1
#endif
#ifdef cl_khr_fp16
#define LOCKSTEP_FP16 1
#endif
// Only NATIVE, which is off by default, needs this to be the hardware's.
#ifndef WAVE_WIDTH
#define WAVE_WIDTH 32
#endif
#include "lockstep/prelude.cl"

#ifdef OP
#ifndef ALGO_TREE
#define ALGO_WAVE
#endif
// 4 saves a shuffle, for a type that fits.
#ifndef ACC_BYTES
#define ACC_BYTES 8
#endif
#define OP_IS_CUSTOM 1

typedef union {
  u64 bits;
  ACC value;
} AccBits;

LOCKSTEP_FUNCTION u64 ACC_TO_BITS(ACC value) {
  AccBits both = {0};
  both.value = value;
  return both.bits;
}

LOCKSTEP_FUNCTION ACC ACC_FROM_BITS(u64 bits) {
  const AccBits both = {bits};
  return both.value;
}
#endif
