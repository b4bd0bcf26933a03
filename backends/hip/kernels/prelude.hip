// Precedes every HIP program, and makes AMD and NVIDIA look alike: fixed-width
// types, f16, and HIP's wave operations. WAVE_WIDTH and the LOCKSTEP_* macros above this file come
// from the device.

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned int u32;
typedef long long i64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;

#if defined(LOCKSTEP_HAS_HEADERS) || defined(LOCKSTEP_WAVE_WIDTH)
#include <cstddef>
#include <cstdint>
#elif !defined(LOCKSTEP_STANDALONE)
// Macros, because hipRTC releases disagree on whether and how they declare these names.
#define int8_t i8
#define uint8_t u8
#define int16_t i16
#define uint16_t u16
#define int32_t i32
#define uint32_t u32
#define int64_t i64
#define uint64_t u64
namespace std {
using ::i16;
using ::i32;
using ::i64;
using ::i8;
using ::u16;
using ::u32;
using ::u64;
using ::u8;
}  // namespace std
#endif

#if LOCKSTEP_SM
#define LOCKSTEP_FUNCTION static __device__ __forceinline__
#define LOCKSTEP_UNROLL _Pragma("unroll")
#else
#define LOCKSTEP_FUNCTION static __device__ inline __attribute__((always_inline))
#define LOCKSTEP_UNROLL _Pragma("unroll")
#endif

template <class To, class From>
LOCKSTEP_FUNCTION To lockstep_bit_cast(From from) {
  union {
    From from;
    To to;
  } both = {from};
  return both.to;
}

LOCKSTEP_FUNCTION u32 f32_to_bits(f32 value) { return lockstep_bit_cast<u32>(value); }
LOCKSTEP_FUNCTION f32 f32_from_bits(u32 bits) { return lockstep_bit_cast<f32>(bits); }
LOCKSTEP_FUNCTION u64 f64_to_bits(f64 value) { return lockstep_bit_cast<u64>(value); }
LOCKSTEP_FUNCTION f64 f64_from_bits(u64 bits) { return lockstep_bit_cast<f64>(bits); }

#if LOCKSTEP_SM
LOCKSTEP_FUNCTION f32 f16_bits_to_f32(u16 bits) {
  f32 value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

LOCKSTEP_FUNCTION u16 f32_to_f16_bits(f32 value) {
  u16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}
#else
LOCKSTEP_FUNCTION f32 f16_bits_to_f32(u16 bits) { return lockstep_bit_cast<_Float16>(bits); }
LOCKSTEP_FUNCTION u16 f32_to_f16_bits(f32 value) { return lockstep_bit_cast<u16>((_Float16)value); }
#endif

// Computes in f32 and rounds on assignment, which for one operation equals f16 arithmetic.
struct f16 {
  u16 bits;
  f16() = default;
  __device__ f16(f32 value) : bits(f32_to_f16_bits(value)) {}
  __device__ operator f32() const { return f16_bits_to_f32(bits); }
  __device__ f16& operator+=(f32 other) { return *this = *this + other; }

  // Templates, so that the ordinary copy stays trivial.
  template <class = void>
  __device__ f16(const volatile f16& other) : bits(other.bits) {}
  template <class = void>
  __device__ void operator=(f16 other) volatile {
    bits = other.bits;
  }
  __device__ operator f32() const volatile { return f16_bits_to_f32(bits); }
};

LOCKSTEP_FUNCTION u16 f16_to_bits(f16 value) { return value.bits; }

LOCKSTEP_FUNCTION f16 f16_from_bits(u16 bits) {
  f16 value;
  value.bits = bits;
  return value;
}

#if LOCKSTEP_SM
// CUDA wants a mask with each wave operation. This one holds the lanes that exist.
LOCKSTEP_FUNCTION u32 lockstep_lane_mask() {
  const u32 size = LOCKSTEP_GROUP_SIZE ? LOCKSTEP_GROUP_SIZE : blockDim.x * blockDim.y * blockDim.z;
  const u32 item = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  return size % 32 != 0 && item >= size - size % 32 ? (1u << size % 32) - 1 : 0xffffffffu;
}

#define __shfl(...) __shfl_sync(lockstep_lane_mask(), __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(lockstep_lane_mask(), __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(lockstep_lane_mask(), __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(lockstep_lane_mask(), __VA_ARGS__)
#define __ballot(predicate) ((u64)__ballot_sync(lockstep_lane_mask(), predicate))
#define __any(predicate) __any_sync(lockstep_lane_mask(), predicate)
#define __all(predicate) __all_sync(lockstep_lane_mask(), predicate)
#endif
