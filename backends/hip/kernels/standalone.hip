// Stands in for the prelude and the parameters that Lockstep generates, so that wg_reduce.hip and
// block_sort.hip can be included in a program of your own. Define WG first, and for wg_reduce the
// type ACC, OP(a, b) and IDENTITY. There are no barriers.
#pragma once

#define LOCKSTEP_STANDALONE
#define LOCKSTEP_SIMULATOR 0
#define LOCKSTEP_GROUP_SIZE 0

// The host pass of a compiler must see the same declarations as the device pass.
#if defined(__CUDA_ARCH__)
#define LOCKSTEP_SM (__CUDA_ARCH__ / 10)
#elif defined(__NVCC__)
#define LOCKSTEP_SM 1
#else
#define LOCKSTEP_SM 0
#endif
// Only NATIVE, which is off by default, needs this to be the hardware's.
#ifndef WAVE_WIDTH
#define WAVE_WIDTH 32
#endif
#include "lockstep/prelude.hip"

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
