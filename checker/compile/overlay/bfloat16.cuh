// bfloat16 as CUDA and newer HIP have it. It computes in float, and rounds to nearest even.
#pragma once

#define LOCKSTEP_ANYWHERE __host__ __device__ inline

struct __attribute__((aligned(2))) LockstepBfloat16 {
  unsigned short bits;

  LockstepBfloat16() = default;
  template <class Number, class = std::enable_if_t<std::is_arithmetic<Number>::value>>
  LOCKSTEP_ANYWHERE LockstepBfloat16(Number number) {
    const float value = number;
    const unsigned word = __builtin_bit_cast(unsigned, value);
    bits = value != value ? 0x7fff : (word + 0x7fff + (word >> 16 & 1)) >> 16;
  }
  LOCKSTEP_ANYWHERE operator float() const {
    return __builtin_bit_cast(float, (unsigned)bits << 16);
  }
};

struct __attribute__((aligned(4))) LockstepBfloat162 {
  LockstepBfloat16 x, y;
};

// A template takes only two of these, so that mixed operands still compute in float.
#define LOCKSTEP_ARITHMETIC(sign, name)                                                           \
  template <class B, class = std::enable_if_t<std::is_same<B, LockstepBfloat16>::value>>          \
  LOCKSTEP_ANYWHERE B operator sign(B a, B b) {                                                   \
    return (float)a sign(float) b;                                                                \
  }                                                                                               \
  LOCKSTEP_ANYWHERE LockstepBfloat162 operator sign(LockstepBfloat162 a, LockstepBfloat162 b) {   \
    return {a.x sign b.x, a.y sign b.y};                                                          \
  }                                                                                               \
  LOCKSTEP_ANYWHERE LockstepBfloat16& operator sign##=(LockstepBfloat16& a, LockstepBfloat16 b) { \
    return a = a sign b;                                                                          \
  }                                                                                               \
  LOCKSTEP_ANYWHERE LockstepBfloat16 name(LockstepBfloat16 a, LockstepBfloat16 b) {               \
    return a sign b;                                                                              \
  }                                                                                               \
  LOCKSTEP_ANYWHERE LockstepBfloat162 name##2(LockstepBfloat162 a, LockstepBfloat162 b) {         \
    return a sign b;                                                                              \
  }
#define LOCKSTEP_COMPARISON(sign, name)                                 \
  LOCKSTEP_ANYWHERE bool name(LockstepBfloat16 a, LockstepBfloat16 b) { \
    return (float)a sign(float) b;                                      \
  }
// clang-format off
LOCKSTEP_ARITHMETIC(+, __hadd) LOCKSTEP_ARITHMETIC(-, __hsub)
LOCKSTEP_ARITHMETIC(*, __hmul) LOCKSTEP_ARITHMETIC(/, __hdiv)
LOCKSTEP_COMPARISON(==, __heq) LOCKSTEP_COMPARISON(!=, __hneu) LOCKSTEP_COMPARISON(<, __hlt)
LOCKSTEP_COMPARISON(<=, __hle) LOCKSTEP_COMPARISON(>, __hgt) LOCKSTEP_COMPARISON(>=, __hge)
#undef LOCKSTEP_COMPARISON
#undef LOCKSTEP_ARITHMETIC

    // clang-format on
    LOCKSTEP_ANYWHERE LockstepBfloat16 __float2bfloat16(float a) {
  return a;
}
LOCKSTEP_ANYWHERE LockstepBfloat16 __float2bfloat16_rn(float a) { return a; }
LOCKSTEP_ANYWHERE LockstepBfloat16 __ushort_as_bfloat16(unsigned short a) {
  return __builtin_bit_cast(LockstepBfloat16, a);
}
LOCKSTEP_ANYWHERE LockstepBfloat16 __float2bfloat16_rz(float a) {
  return __ushort_as_bfloat16(__builtin_bit_cast(unsigned, a) >> 16);
}
LOCKSTEP_ANYWHERE unsigned short __bfloat16_as_ushort(LockstepBfloat16 a) { return a.bits; }
LOCKSTEP_ANYWHERE float __bfloat162float(LockstepBfloat16 a) { return a; }
LOCKSTEP_ANYWHERE LockstepBfloat16 __hneg(LockstepBfloat16 a) { return -(float)a; }
LOCKSTEP_ANYWHERE LockstepBfloat16 __habs(LockstepBfloat16 a) { return __builtin_fabsf(a); }
LOCKSTEP_ANYWHERE LockstepBfloat16 __hmax(LockstepBfloat16 a, LockstepBfloat16 b) {
  return __builtin_fmaxf(a, b);
}
LOCKSTEP_ANYWHERE LockstepBfloat16 __hmin(LockstepBfloat16 a, LockstepBfloat16 b) {
  return __builtin_fminf(a, b);
}
LOCKSTEP_ANYWHERE LockstepBfloat16 __hfma(LockstepBfloat16 a, LockstepBfloat16 b,
                                          LockstepBfloat16 c) {
  return __builtin_fmaf(a, b, c);
}
LOCKSTEP_ANYWHERE bool __hisnan(LockstepBfloat16 a) { return __builtin_isnan((float)a); }
LOCKSTEP_ANYWHERE LockstepBfloat162 __hfma2(LockstepBfloat162 a, LockstepBfloat162 b,
                                            LockstepBfloat162 c) {
  return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}
LOCKSTEP_ANYWHERE LockstepBfloat162 make_bfloat162(LockstepBfloat16 a, LockstepBfloat16 b) {
  return {a, b};
}
LOCKSTEP_ANYWHERE LockstepBfloat162 __halves2bfloat162(LockstepBfloat16 a, LockstepBfloat16 b) {
  return {a, b};
}
LOCKSTEP_ANYWHERE LockstepBfloat162 __bfloat162bfloat162(LockstepBfloat16 a) { return {a, a}; }
LOCKSTEP_ANYWHERE LockstepBfloat162 __floats2bfloat162_rn(float a, float b) { return {a, b}; }
LOCKSTEP_ANYWHERE LockstepBfloat162 __float22bfloat162_rn(float2 a) { return {a.x, a.y}; }
LOCKSTEP_ANYWHERE float2 __bfloat1622float2(LockstepBfloat162 a) { return make_float2(a.x, a.y); }
LOCKSTEP_ANYWHERE LockstepBfloat16 __low2bfloat16(LockstepBfloat162 a) { return a.x; }
LOCKSTEP_ANYWHERE LockstepBfloat16 __high2bfloat16(LockstepBfloat162 a) { return a.y; }
LOCKSTEP_ANYWHERE float __low2float(LockstepBfloat162 a) { return a.x; }
LOCKSTEP_ANYWHERE float __high2float(LockstepBfloat162 a) { return a.y; }
#undef LOCKSTEP_ANYWHERE
