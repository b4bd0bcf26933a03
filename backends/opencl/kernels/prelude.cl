// Precedes every OpenCL program: fixed-width types and their bit patterns.
// WAVE_WIDTH and the LOCKSTEP_* macros above this file come from the device.

#if LOCKSTEP_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#if LOCKSTEP_FP16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#if LOCKSTEP_ATOMICS64
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

// Without the optimiser, forced inlining leaves an intrinsic that Oclgrind does not know.
#if defined(LOCKSTEP_OCLGRIND) && !defined(__OPTIMIZE__)
#define LOCKSTEP_FUNCTION static inline __attribute__((unused))
#else
#define LOCKSTEP_FUNCTION static inline __attribute__((always_inline, unused))
#endif
#define LOCKSTEP_UNROLL _Pragma("unroll")

typedef char i8;
typedef uchar u8;
typedef short i16;
typedef ushort u16;
typedef int i32;
typedef uint u32;
typedef long i64;
typedef ulong u64;
typedef float f32;

LOCKSTEP_FUNCTION u32 f32_to_bits(f32 value) { return as_uint(value); }
LOCKSTEP_FUNCTION f32 f32_from_bits(u32 bits) { return as_float(bits); }

#if LOCKSTEP_FP64
typedef double f64;
LOCKSTEP_FUNCTION u64 f64_to_bits(f64 value) { return as_ulong(value); }
LOCKSTEP_FUNCTION f64 f64_from_bits(u64 bits) { return as_double(bits); }
#endif

#if LOCKSTEP_FP16
typedef half f16;
LOCKSTEP_FUNCTION u16 f16_to_bits(f16 value) { return as_ushort(value); }
LOCKSTEP_FUNCTION f16 f16_from_bits(u16 bits) { return as_half(bits); }
#endif

// Every device can convert f16 in storage, even one with no f16 arithmetic.
LOCKSTEP_FUNCTION f32 f16_bits_to_f32(u16 bits) {
  return vload_half(0, (private const half*)&bits);
}

LOCKSTEP_FUNCTION u16 f32_to_f16_bits(f32 value) {
  u16 bits = 0;
  vstore_half_rte(value, 0, (private half*)&bits);
  return bits;
}
