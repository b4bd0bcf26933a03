// How kernels order keys. They never compute in a key's own type: its bits are mapped onto an
// unsigned word of the same order, so that no device changes a NaN or a denormal.
#pragma once

#include <optional>
#include <string>

#include "core/element_type.hpp"

namespace lockstep {

enum class KeyOrder : u8 {
  ascending,  ///< for floats, IEEE 754's total order
  descending,
  less_than,  ///< that of `<` against a pivot: the zeros tie, and every NaN is last
};

/// K (the key's bits), WORD, KEY_BITS, TO_WORD(key), PIVOT_TO_WORD(key) and, except for
/// `less_than`, FROM_WORD(word).
std::string key_parameters(ElementType type, KeyOrder order);
/// For a user's kernel: T, and LESS(a, b) on values of it. `comparator`, if not empty, is an
/// expression of the bits `a` and `b`.
std::string typed_less(ElementType type, bool is_descending, const std::string& comparator);
/// An expression of `key`, which is a K, that is true for a NaN.
std::string is_nan_expression(ElementType type);

/// An unsigned type that holds a key or its value.
ElementType staged_type(ElementType key, std::optional<ElementType> values);
/// HAS_VALUES, and the unsigned types V and STAGED.
std::string value_parameters(ElementType key, std::optional<ElementType> values);

}  // namespace lockstep
