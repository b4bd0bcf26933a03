#include "primitives/common/key_order.hpp"

#include <fmt/format.h>

namespace lockstep {
namespace {

u64 sign_bit(ElementType type) { return u64{1} << (8 * size_of(type) - 1); }

}  // namespace

std::string is_nan_expression(ElementType type) {
  if (!is_float(type)) return "false";
  const u64 sign = sign_bit(type);
  const u64 infinity = sign - (u64{1} << static_cast<unsigned>(float_format(type).precision - 1));
  return fmt::format("((K)((key) & (K){:#x}ul) > (K){:#x}ul)", sign - 1, infinity);
}

std::string typed_less(ElementType type, bool is_descending, const std::string& comparator) {
  const std::string word = name_of(unsigned_type(size_of(type)));
  const std::string bits = is_float(type) ? name_of(type) + "_to_bits" : "(" + word + ")";
  std::string less = is_descending ? "y < x" : "x < y";
  if (is_float(type)) {
    // Among negative floats, larger bits are smaller values.
    less = fmt::format("(a | b) >> {} ? {}", 8 * size_of(type) - 1,
                       is_descending ? "a < b : b < a" : "b < a : a < b");
  }
  return fmt::format(
      "typedef {0} T;\nLOCKSTEP_FUNCTION bool LESS(T x, T y) {{\n"
      "  const {1} a = {2}(x), b = {2}(y);\n  return {3};\n}}\n",
      name_of(type), word, bits, comparator.empty() ? less : comparator);
}

std::string key_parameters(ElementType type, KeyOrder order) {
  const u64 bits = 8 * size_of(type);
  const u64 sign = sign_bit(type);
  const auto constant = [](u64 value) { return fmt::format("(WORD){:#x}ul", value); };
  const u64 flipped = (is_float(type) || is_signed_integer(type) ? sign : 0) ^
                      (order == KeyOrder::descending ? 2 * sign - 1 : 0);
  // A negative float's magnitude runs backwards. Mirroring it is its own inverse.
  const std::string mirror =
      is_float(type) ? fmt::format("bits ^ ((0 - (bits >> {})) & {})", bits - 1, constant(sign - 1))
                     : "bits";
  std::string text = fmt::format(
      "typedef u{0} K;\ntypedef u{1} WORD;\n#define KEY_BITS {0}\n"
      "LOCKSTEP_FUNCTION WORD lockstep_mirror(WORD bits) {{ return {2}; }}\n",
      bits, std::max<u64>(bits, 32), mirror);
  if (order == KeyOrder::less_than && is_float(type)) {
    // Counting from -inf wraps the negative NaNs round to the top. A zero pivot is taken as -0,
    // which both zeros reach.
    const u64 below_infinity =
        (u64{1} << static_cast<unsigned>(float_format(type).precision - 1)) - 1;
    return text + fmt::format(
                      "#define TO_WORD(key) ((lockstep_mirror(key) ^ {0}) - {1})\n"
                      "#define PIVOT_TO_WORD(key) TO_WORD((key) == 0 ? {0} : (key))\n"
                      "#define FROM_WORD(word) lockstep_mirror(((word) + {1}) ^ {0})\n",
                      constant(sign), constant(below_infinity));
  }
  return text + fmt::format(
                    "#define TO_WORD(key) (lockstep_mirror(key) ^ {0})\n"
                    "#define PIVOT_TO_WORD TO_WORD\n#define FROM_WORD(word) "
                    "((K)lockstep_mirror((word) ^ {0}))\n",
                    constant(flipped));
}

ElementType staged_type(ElementType key, std::optional<ElementType> values) {
  return unsigned_type(std::max(size_of(key), size_of(values.value_or(key))));
}

std::string value_parameters(ElementType key, std::optional<ElementType> values) {
  return fmt::format("#define HAS_VALUES {:d}\ntypedef u{} V;\ntypedef {} STAGED;\n",
                     values.has_value(), 8 * size_of(values.value_or(key)),
                     name_of(staged_type(key, values)));
}

}  // namespace lockstep
