// HIP's device language for the host compiler. Work-items are fibers, and whatever involves another
// work-item is a call to the scheduler. The compiler's sanitizer instrumentation reports every
// memory access to the hooks at the end. It includes no system header, to keep builds short.
#pragma once
#include "lockstep/simulator_calls.hpp"

#define __global__ __attribute__((visibility("default")))
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
// All of it lands in this module's thread-local block, which the scheduler swaps between groups.
#define __shared__ thread_local
#define __HIP_DEVICE_COMPILE__ 1

#define LOCKSTEP_UNWATCHED __attribute__((no_sanitize("thread", "undefined"), noinline))
#define LOCKSTEP_CALLER LockstepSite site = {__builtin_FILE(), __builtin_LINE()}

typedef decltype(sizeof 0) size_t;
constexpr int warpSize = WAVE_WIDTH;

static const LockstepCalls* lockstep_calls;
static thread_local char lockstep_shared_anchor;

// Taking the address makes the loader allocate the thread-local block.
extern "C" __global__ LOCKSTEP_UNWATCHED void* lockstep_connect(const LockstepCalls* calls) {
  lockstep_calls = calls;
  return &lockstep_shared_anchor;
}

// clang-format off
#define LOCKSTEP_VECTORS(name, Item)                                                   \
  struct alignas(2 * sizeof(Item)) name##2 { Item x, y; };                             \
  struct name##3 { Item x, y, z; };                                                    \
  struct alignas(sizeof(Item) < 4 ? 4 * sizeof(Item) : 16) name##4 { Item x, y, z, w; }; \
  inline name##2 make_##name##2(Item x, Item y) { return {x, y}; }                     \
  inline name##4 make_##name##4(Item x, Item y, Item z, Item w) { return {x, y, z, w}; }
LOCKSTEP_VECTORS(uchar, u8) LOCKSTEP_VECTORS(ushort, u16) LOCKSTEP_VECTORS(int, i32)
LOCKSTEP_VECTORS(uint, u32) LOCKSTEP_VECTORS(longlong, i64) LOCKSTEP_VECTORS(ulonglong, u64)
LOCKSTEP_VECTORS(float, f32) LOCKSTEP_VECTORS(double, f64)
typedef uint3 dim3;

#define LOCKSTEP_COORDINATE(field)                                             \
  static LOCKSTEP_UNWATCHED __attribute__((const)) dim3 lockstep_##field() {   \
    const unsigned* value = lockstep_calls->place()->field;                    \
    return {value[0], value[1], value[2]};                                     \
  }
LOCKSTEP_COORDINATE(item) LOCKSTEP_COORDINATE(group)
LOCKSTEP_COORDINATE(group_size) LOCKSTEP_COORDINATE(groups)
// clang-format on
#define threadIdx lockstep_item()
#define blockIdx lockstep_group()
#define blockDim lockstep_group_size()
#define gridDim lockstep_groups()
#define hipThreadIdx_x threadIdx.x
#define hipBlockIdx_x blockIdx.x
#define hipBlockDim_x blockDim.x
#define hipGridDim_x gridDim.x

    static LOCKSTEP_UNWATCHED unsigned __lane_id() {
  return lockstep_calls->place()->lane;
}

// Barriers.

static LOCKSTEP_UNWATCHED int __syncthreads_count(int vote, LOCKSTEP_CALLER) {
  return (int)lockstep_calls->barrier(site, vote != 0);
}
static inline void __syncthreads(LOCKSTEP_CALLER) { __syncthreads_count(0, site); }
static inline int __syncthreads_or(int vote, LOCKSTEP_CALLER) {
  return __syncthreads_count(vote, site) != 0;
}
static inline int __syncthreads_and(int vote, LOCKSTEP_CALLER) {
  return __syncthreads_count(!vote, site) == 0;
}
static LOCKSTEP_UNWATCHED void __syncwarp(u64 = ~0ull, LOCKSTEP_CALLER) {
  lockstep_calls->exchange(site, 0, true);
}
static inline void __threadfence() { asm volatile("" ::: "memory"); }
static inline void __threadfence_block() { __threadfence(); }
static inline void __threadfence_system() { __threadfence(); }

// Wave operations. A source outside the caller's segment of `width` lanes gives its own value.

template <class Value>
static LOCKSTEP_UNWATCHED Value lockstep_from_lane(Value value, unsigned lane, LockstepSite site) {
  static_assert(sizeof value <= 8, "shuffles move at most 8 bytes");
  u64 bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  bits = lockstep_calls->exchange(site, bits, false)->values[lane % WAVE_WIDTH];
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

template <class Value>
static Value __shfl(Value value, int lane, int width = warpSize, LOCKSTEP_CALLER) {
  return lockstep_from_lane(value, (__lane_id() & -width) + (lane & (width - 1)), site);
}

template <class Value>
static Value __shfl_up(Value value, unsigned delta, int width = warpSize, LOCKSTEP_CALLER) {
  const unsigned self = __lane_id();
  return lockstep_from_lane(value, (self & (width - 1)) >= delta ? self - delta : self, site);
}

template <class Value>
static Value __shfl_down(Value value, unsigned delta, int width = warpSize, LOCKSTEP_CALLER) {
  const unsigned self = __lane_id();
  const bool is_inside = (self & (width - 1)) + delta < (unsigned)width;
  return lockstep_from_lane(value, is_inside ? self + delta : self, site);
}

template <class Value>
static Value __shfl_xor(Value value, int mask, int width = warpSize, LOCKSTEP_CALLER) {
  const unsigned self = __lane_id();
  return lockstep_from_lane(value, (self ^ mask) < (self & -width) + width ? self ^ mask : self,
                            site);
}

static LOCKSTEP_UNWATCHED u64 __ballot(int predicate, LOCKSTEP_CALLER) {
  const LockstepExchange* votes = lockstep_calls->exchange(site, predicate != 0, false);
  u64 mask = 0;
  for (unsigned lane = 0; lane < votes->lanes; ++lane) mask |= votes->values[lane] << lane;
  return mask;
}
static inline int __any(int predicate, LOCKSTEP_CALLER) { return __ballot(predicate, site) != 0; }
static inline int __all(int predicate, LOCKSTEP_CALLER) { return __ballot(!predicate, site) == 0; }

// Atomics. One fiber runs at a time, so plain code after the scheduler's call is atomic.

template <class Word>
struct LockstepSame {
  typedef Word Type;
};

#define LOCKSTEP_ATOMIC(name, result, ...)                                            \
  template <class Word>                                                               \
  static LOCKSTEP_UNWATCHED Word name(Word* word, __VA_ARGS__) {                      \
    lockstep_calls->access(word, sizeof *word, lockstep_atomic | lockstep_write,      \
                           __builtin_return_address(0));                              \
    const Word old = *word;                                                           \
    *word = result;                                                                   \
    if (__builtin_memcmp(word, &old, sizeof old) != 0) lockstep_calls->changed(word); \
    return old;                                                                       \
  }
#define LOCKSTEP_OPERAND typename LockstepSame<Word>::Type
LOCKSTEP_ATOMIC(atomicAdd, old + value, LOCKSTEP_OPERAND value)
LOCKSTEP_ATOMIC(atomicSub, old - value, LOCKSTEP_OPERAND value)
LOCKSTEP_ATOMIC(atomicMin, value < old ? value : old, LOCKSTEP_OPERAND value)
LOCKSTEP_ATOMIC(atomicMax, value > old ? value : old, LOCKSTEP_OPERAND value)
LOCKSTEP_ATOMIC(atomicAnd, (old & value), LOCKSTEP_OPERAND value)
LOCKSTEP_ATOMIC(atomicOr, old | value, LOCKSTEP_OPERAND value)
LOCKSTEP_ATOMIC(atomicXor, old ^ value, LOCKSTEP_OPERAND value)
LOCKSTEP_ATOMIC(atomicExch, value, LOCKSTEP_OPERAND value)
LOCKSTEP_ATOMIC(atomicInc, old >= limit ? 0 : old + 1, LOCKSTEP_OPERAND limit)
LOCKSTEP_ATOMIC(atomicDec, old == 0 || old > limit ? limit : old - 1, LOCKSTEP_OPERAND limit)
LOCKSTEP_ATOMIC(atomicCAS, old == expected ? value : old, LOCKSTEP_OPERAND expected,
                LOCKSTEP_OPERAND value)

// Arithmetic.

static LOCKSTEP_UNWATCHED f32 f16_bits_to_f32(u16 bits) {
  return lockstep_calls->half_to_float(bits);
}
static LOCKSTEP_UNWATCHED u16 f32_to_f16_bits(f32 value) {
  return lockstep_calls->float_to_half(value);
}

// clang-format off
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
template <class A, class B> auto min(A a, B b) -> decltype(a + b) { return b < a || a != a ? b : a; }
template <class A, class B> auto max(A a, B b) -> decltype(a + b) { return b > a || a != a ? b : a; }
template <class A> A abs(A a) { return a <= 0 ? 0 - a : a; }
template <class A> A __ldg(const A* from) { return *from; }
template <class A> bool isnan(A a) { return a != a; }
template <class A> bool isinf(A a) { return __builtin_isinf((f64)a); }
inline f32 fminf(f32 a, f32 b) { return min(a, b); }
inline f32 fmaxf(f32 a, f32 b) { return max(a, b); }
inline f32 fabsf(f32 a) { return __builtin_fabsf(a); }
inline f64 fmin(f64 a, f64 b) { return min(a, b); }
inline f64 fmax(f64 a, f64 b) { return max(a, b); }
inline f64 fabs(f64 a) { return __builtin_fabs(a); }
inline int __popc(u32 a) { return __builtin_popcount(a); }
inline int __popcll(u64 a) { return __builtin_popcountll(a); }
inline int __ffs(u32 a) { return __builtin_ffs((i32)a); }
inline int __ffsll(u64 a) { return __builtin_ffsll((i64)a); }
inline int __clz(u32 a) { return a == 0 ? 32 : __builtin_clz(a); }
inline int __clzll(u64 a) { return a == 0 ? 64 : __builtin_clzll(a); }
inline u32 __umulhi(u32 a, u32 b) { return (u32)((u64)a * b >> 32); }
inline u32 __float_as_uint(f32 a) { return __builtin_bit_cast(u32, a); }
inline i32 __float_as_int(f32 a) { return __builtin_bit_cast(i32, a); }
inline f32 __uint_as_float(u32 a) { return __builtin_bit_cast(f32, a); }
inline f32 __int_as_float(i32 a) { return __builtin_bit_cast(f32, a); }
inline i64 __double_as_longlong(f64 a) { return __builtin_bit_cast(i64, a); }
inline f64 __longlong_as_double(i64 a) { return __builtin_bit_cast(f64, a); }
extern "C" int printf(const char*, ...);

// The sanitizers' hooks. Their own run-time libraries do not work in a loaded module.

#define LOCKSTEP_HOOK(name, ...)                                                        \
  extern "C" __attribute__((used)) LOCKSTEP_UNWATCHED void lockstep##name(__VA_ARGS__) asm(#name); \
  void lockstep##name(__VA_ARGS__)
#define LOCKSTEP_ACCESS_HOOK(name, size, kind, ...)                                     \
  LOCKSTEP_HOOK(name, void* address __VA_OPT__(, ) __VA_ARGS__) {                       \
    lockstep_calls->access(address, size, kind, __builtin_return_address(0));           \
  }
#define LOCKSTEP_ACCESS_HOOKS(size)                                                             \
  LOCKSTEP_ACCESS_HOOK(__tsan_read##size, size, lockstep_read)                                  \
  LOCKSTEP_ACCESS_HOOK(__tsan_write##size, size, lockstep_write)                                \
  LOCKSTEP_ACCESS_HOOK(__tsan_volatile_read##size, size, lockstep_volatile | lockstep_read)     \
  LOCKSTEP_ACCESS_HOOK(__tsan_volatile_write##size, size, lockstep_volatile | lockstep_write)
LOCKSTEP_ACCESS_HOOKS(1) LOCKSTEP_ACCESS_HOOKS(2) LOCKSTEP_ACCESS_HOOKS(4)
LOCKSTEP_ACCESS_HOOKS(8) LOCKSTEP_ACCESS_HOOKS(16)
LOCKSTEP_ACCESS_HOOK(__tsan_read_range, size, lockstep_read, size_t size)
LOCKSTEP_ACCESS_HOOK(__tsan_write_range, size, lockstep_write, size_t size)
LOCKSTEP_HOOK(__tsan_init) {}
// clang-format on

// Each of these records starts with the source position.
LOCKSTEP_HOOK(__ubsan_handle_out_of_bounds, const LockstepSite* site, long index) {
  lockstep_calls->fault(*site, "an array was indexed outside its bounds, at", index);
}
LOCKSTEP_HOOK(__ubsan_handle_type_mismatch_v1, const LockstepSite* site, long address) {
  lockstep_calls->fault(*site, "an access is misaligned; its address mod 16 is", address % 16);
}
