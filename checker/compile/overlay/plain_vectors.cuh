// CUDA's vector types have no operators, so its programs define their own, which clash with HIP's.
// A source that does is compiled again after this file, which gives it plain structs.
#pragma once

template <class T, int N>
struct LockstepPlain;
#define LOCKSTEP_PLAIN(N, alignment, ...)                        \
  template <class T>                                             \
  struct alignas(alignment) LockstepPlain<T, N> {                \
    T __VA_ARGS__;                                               \
    __host__ __device__ operator HIP_vector_type<T, N>() const { \
      return HIP_vector_type<T, N>(__VA_ARGS__);                 \
    }                                                            \
  }
LOCKSTEP_PLAIN(2, 2 * sizeof(T), x, y);
LOCKSTEP_PLAIN(3, sizeof(T), x, y, z);
LOCKSTEP_PLAIN(4, sizeof(T) < 8 ? 4 * sizeof(T) : 16, x, y, z, w);
#undef LOCKSTEP_PLAIN

#define LOCKSTEP_PLAIN(name, T)                                                                \
  using plain_##name##2 = LockstepPlain<T, 2>;                                                 \
  using plain_##name##3 = LockstepPlain<T, 3>;                                                 \
  using plain_##name##4 = LockstepPlain<T, 4>;                                                 \
  __host__ __device__ inline plain_##name##2 make_plain_##name##2(T x, T y) { return {x, y}; } \
  __host__ __device__ inline plain_##name##3 make_plain_##name##3(T x, T y, T z) {             \
    return {x, y, z};                                                                          \
  }                                                                                            \
  __host__ __device__ inline plain_##name##4 make_plain_##name##4(T x, T y, T z, T w) {        \
    return {x, y, z, w};                                                                       \
  }
LOCKSTEP_PLAIN(int, int)
LOCKSTEP_PLAIN(uint, unsigned)
LOCKSTEP_PLAIN(float, float)
LOCKSTEP_PLAIN(double, double)
#undef LOCKSTEP_PLAIN

__host__ __device__ inline plain_float2 plain_half22float2(__half2 pair) {
  return {__low2float(pair), __high2float(pair)};
}
#define __half22float2 plain_half22float2

#define int2 plain_int2
#define make_int2 make_plain_int2
#define int3 plain_int3
#define make_int3 make_plain_int3
#define int4 plain_int4
#define make_int4 make_plain_int4
#define uint2 plain_uint2
#define make_uint2 make_plain_uint2
#define uint3 plain_uint3
#define make_uint3 make_plain_uint3
#define uint4 plain_uint4
#define make_uint4 make_plain_uint4
#define float2 plain_float2
#define make_float2 make_plain_float2
#define float3 plain_float3
#define make_float3 make_plain_float3
#define float4 plain_float4
#define make_float4 make_plain_float4
#define double2 plain_double2
#define make_double2 make_plain_double2
#define double3 plain_double3
#define make_double3 make_plain_double3
#define double4 plain_double4
#define make_double4 make_plain_double4
