// Atomics on every type of up to 64 bits, for the group, the device and the system. They are
// templates, so those that the installed HIP has are still its own.
#pragma once

template <class T>
using LockstepWordFor = std::conditional_t<
    sizeof(T) == 8, unsigned long long,
    std::conditional_t<sizeof(T) == 4, unsigned,
                       std::conditional_t<sizeof(T) == 2, unsigned short, unsigned char>>>;

template <class To, class From>
LOCKSTEP_BUILTIN To lockstep_same_bits(const From& from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

template <int scope, class T>
LOCKSTEP_BUILTIN T lockstep_swap_if(T* at, T expected, T value) {
  using Word = LockstepWordFor<T>;
  Word old = lockstep_same_bits<Word>(expected);
  __hip_atomic_compare_exchange_strong((Word*)at, &old, lockstep_same_bits<Word>(value),
                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope);
  return lockstep_same_bits<T>(old);
}

template <int scope, class T, class Change>
LOCKSTEP_BUILTIN T lockstep_update(T* at, Change change) {
  using Word = LockstepWordFor<T>;
  Word old = __hip_atomic_load((Word*)at, __ATOMIC_RELAXED, scope);
  while (!__hip_atomic_compare_exchange_strong(
      (Word*)at, &old, lockstep_same_bits<Word>(T(change(lockstep_same_bits<T>(old)))),
      __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope)) {
  }
  return lockstep_same_bits<T>(old);
}

#define LOCKSTEP_BY_LOOP(name, scope, applies, result)                    \
  template <class T, std::enable_if_t<applies, bool> = true>              \
  LOCKSTEP_BUILTIN T name(T* at, std::common_type_t<T> value) {           \
    return lockstep_update<scope>(at, [value](T old) { return result; }); \
  }
#define LOCKSTEP_ATOMIC(name, scope, builtin, operand, result)              \
  template <class T, std::enable_if_t<std::is_integral<T>::value, int> = 0> \
  LOCKSTEP_BUILTIN T name(T* at, std::common_type_t<T> value) {             \
    return __hip_atomic_##builtin(at, operand, __ATOMIC_RELAXED, scope);    \
  }                                                                         \
  LOCKSTEP_BY_LOOP(name, scope, !std::is_integral<T>::value, result)
#define LOCKSTEP_ATOMICS(suffix, scope)                                                  \
  LOCKSTEP_ATOMIC(atomicAdd##suffix, scope, fetch_add, value, old + value)               \
  LOCKSTEP_ATOMIC(atomicSub##suffix, scope, fetch_add, T(0 - value), old - value)        \
  LOCKSTEP_ATOMIC(atomicMin##suffix, scope, fetch_min, value, value < old ? value : old) \
  LOCKSTEP_ATOMIC(atomicMax##suffix, scope, fetch_max, value, value > old ? value : old) \
  LOCKSTEP_ATOMIC(atomicAnd##suffix, scope, fetch_and, value, (old & value))             \
  LOCKSTEP_ATOMIC(atomicOr##suffix, scope, fetch_or, value, old | value)                 \
  LOCKSTEP_ATOMIC(atomicXor##suffix, scope, fetch_xor, value, old ^ value)               \
  LOCKSTEP_ATOMIC(atomicExch##suffix, scope, exchange, value, value)                     \
  LOCKSTEP_BY_LOOP(atomicInc##suffix, scope, std::is_integral<T>::value,                 \
                   old >= value ? 0 : old + 1)                                           \
  LOCKSTEP_BY_LOOP(atomicDec##suffix, scope, std::is_integral<T>::value,                 \
                   old == 0 || old > value ? value : old - 1)                            \
  template <class T>                                                                     \
  LOCKSTEP_BUILTIN T atomicCAS##suffix(T* at, std::common_type_t<T> expected,            \
                                       std::common_type_t<T> value) {                    \
    return lockstep_swap_if<scope>(at, expected, value);                                 \
  }
LOCKSTEP_ATOMICS(, __HIP_MEMORY_SCOPE_AGENT)
LOCKSTEP_ATOMICS(_block, __HIP_MEMORY_SCOPE_WORKGROUP)
LOCKSTEP_ATOMICS(_system, __HIP_MEMORY_SCOPE_SYSTEM)
#undef LOCKSTEP_ATOMICS
#undef LOCKSTEP_ATOMIC
#undef LOCKSTEP_BY_LOOP
