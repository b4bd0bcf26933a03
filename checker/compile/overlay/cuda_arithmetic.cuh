// Functions that CUDA and HIP both have, with other types.
#pragma once

// HIP's host `min` takes only `int`, and its device `min` of mixed types is a double. CUDA's follow
// C++'s usual conversions. The `enable_if` attribute wins the tie with HIP's templates.
template <class A, class B>
using LockstepCommon =
    std::enable_if_t<std::is_scalar<A>::value && std::is_convertible<A, double>::value &&
                         std::is_scalar<B>::value && std::is_convertible<B, double>::value,
                     decltype(std::declval<A>() + std::declval<B>())>;

template <class A, class B>
__host__ __device__ inline LockstepCommon<A, B> min(A a, B b) __attribute__((enable_if(true, ""))) {
  const LockstepCommon<A, B> first = a, second = b;
  return second < first || first != first ? second : first;
}

template <class A, class B>
__host__ __device__ inline LockstepCommon<A, B> max(A a, B b) __attribute__((enable_if(true, ""))) {
  const LockstepCommon<A, B> first = a, second = b;
  return second > first || first != first ? second : first;
}

// CUDA's takes an `int`, and so the low half of anything wider.
template <class T, class = std::enable_if_t<std::is_integral<T>::value && sizeof(T) == 8>>
LOCKSTEP_BUILTIN int __ffs(T bits) {
  return __ffs((unsigned)bits);
}

// A set of lanes is an `unsigned` in CUDA. At 64 lanes it stays wide, as after a port.
#if LOCKSTEP_WAVE_WIDTH == 32
#define LOCKSTEP_NARROWED(name)                                             \
  template <class... Arguments>                                             \
  LOCKSTEP_BUILTIN unsigned lockstep_narrow##name(Arguments... arguments) { \
    return (unsigned)name(arguments...);                                    \
  }
LOCKSTEP_NARROWED(__activemask)
LOCKSTEP_NARROWED(__ballot_sync)
LOCKSTEP_NARROWED(__match_any_sync)
LOCKSTEP_NARROWED(__match_all_sync)
#undef LOCKSTEP_NARROWED
#define __activemask lockstep_narrow__activemask
#define __ballot_sync lockstep_narrow__ballot_sync
#define __match_any_sync lockstep_narrow__match_any_sync
#define __match_all_sync lockstep_narrow__match_all_sync
#define LOCKSTEP_VOTES unsigned
#endif
