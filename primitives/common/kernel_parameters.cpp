#include "primitives/common/kernel_parameters.hpp"

#include <fmt/format.h>

#include <numeric>

#include "support/text.hpp"

namespace lockstep {
namespace {

std::string word_of(ElementType type) { return name_of(unsigned_type(size_of(type))); }

std::string from_bits(ElementType type, const std::string& bits) {
  if (!is_float(type)) return fmt::format("(({})({}))", name_of(type), bits);
  return fmt::format("{}_from_bits(({})({}))", name_of(type), word_of(type), bits);
}

std::string to_bits(ElementType type, const std::string& value) {
  if (!is_float(type)) return fmt::format("((u64)({})({}))", word_of(type), value);
  return fmt::format("((u64){}_to_bits({}))", name_of(type), value);
}

// Signed overflow is undefined in both languages, so integers are computed unsigned.

std::string operator_expression(const Algebra& algebra) {
  if (algebra.custom) return algebra.custom->expression;
  const bool floats = is_float(algebra.acc);
  switch (algebra.op) {
    case Op::add:
      return floats ? "a + b" : fmt::format("({0})a + ({0})b", word_of(algebra.acc));
    case Op::min:
      return floats ? "b < a || a != a ? b : a" : "b < a ? b : a";
    case Op::max:
      return floats ? "b > a || a != a ? b : a" : "b > a ? b : a";
    case Op::bit_xor:
      return "a ^ b";
    case Op::affine:
      break;
  }
  return "(u64)((u32)(b >> 32) * (u32)(a >> 32)) << 32 | ((u32)(b >> 32) * (u32)a + (u32)b)";
}

/// From sm_90, ptxas may lose a negation as it fuses two minima or maxima. It does not see one
/// here.
constexpr const char* hidden_negation =
    "LOCKSTEP_FUNCTION u32 lockstep_negate(u32 word) {\n"
    "#if LOCKSTEP_SM >= 90\n"
    "  asm(\"add.s32 %0, %0, -1; not.b32 %0, %0;\" : \"+r\"(word));\n"
    "  return word;\n"
    "#else\n"
    "  return 0 - word;\n"
    "#endif\n"
    "}\n";

bool hides_negation(const Algebra& algebra) {
  const bool may_compare = algebra.custom || algebra.op == Op::min || algebra.op == Op::max;
  const bool negates =
      algebra.transform == Transform::negate || algebra.transform == Transform::abs;
  return may_compare && negates && !is_float(algebra.acc) && size_of(algebra.acc) == 4;
}

std::string transform_expression(const Algebra& algebra) {
  const ElementType acc = algebra.acc;
  std::string negated = is_float(acc) ? "-x" : fmt::format("(ACC)(0 - ({})x)", word_of(acc));
  if (hides_negation(algebra)) negated = "(ACC)lockstep_negate((u32)x)";
  switch (algebra.transform) {
    case Transform::negate:
      return negated;
    case Transform::square:
      return is_float(acc) ? "x * x" : fmt::format("({0})x * ({0})x", word_of(acc));
    case Transform::abs:
      if (is_float(acc) || is_signed_integer(acc)) return "x < 0 ? " + negated + " : x";
      break;
    case Transform::identity:
      break;
  }
  return "x";
}

/// The suffix of PTX's redux.sync for this operator, if it has one.
std::string redux_parameter(const Algebra& algebra) {
  if (algebra.custom || is_float(algebra.acc) || size_of(algebra.acc) != 4) return "";
  const char* operand = is_signed_integer(algebra.acc) ? "s32" : "u32";
  return fmt::format("#define OP_REDUX \"{}.{}\"\n", name_of(algebra.op),
                     algebra.op == Op::bit_xor ? "b32" : operand);
}

std::string words_of(u64 bytes) {
  if (bytes <= 4) return name_of(unsigned_type(bytes));
  return bytes == 8 ? "u64" : "uint4";
}

}  // namespace

std::string operator_parameters(const Algebra& algebra) {
  // A function behind the macro, so that OP(x, shuffle(x)) shuffles once.
  return fmt::format(
      "LOCKSTEP_FUNCTION {0} lockstep_op({0} a, {0} b) {{ return ({0})({1}); }}\n"
      "#define OP(a, b) lockstep_op(a, b)\n#define IDENTITY {2}\n",
      name_of(algebra.acc), operator_expression(algebra),
      from_bits(algebra.acc, fmt::format("{:#x}ul", algebra.identity().bits)));
}

std::string algebra_parameters(const Algebra& algebra) {
  const bool stores_half = algebra.type == ElementType::f16 && algebra.acc != ElementType::f16;
  std::string text = hides_negation(algebra) ? hidden_negation : "";
  text += fmt::format(
      "typedef {} T;\ntypedef {} ACC;\ntypedef {} ACC_WORD;\n"
      "#define T_BYTES {}\n#define ACC_BYTES {}\n"
      "#define ACC_TO_BITS(value) {}\n#define ACC_FROM_BITS(bits) {}\n"
      "LOCKSTEP_FUNCTION ACC lockstep_transform(ACC x) {{ return (ACC)({}); }}\n"
      "#define TRANSFORM(item) lockstep_transform({}(item))\n",
      stores_half ? "u16" : name_of(algebra.type), name_of(algebra.acc), word_of(algebra.acc),
      size_of(algebra.type), size_of(algebra.acc), to_bits(algebra.acc, "value"),
      from_bits(algebra.acc, "bits"),
      algebra.custom_transform.empty() ? transform_expression(algebra) : algebra.custom_transform,
      stores_half ? "f16_bits_to_f32" : "(ACC)");
  text += fmt::format("#define OP_IS_CUSTOM {:d}\n#define ACC_IS_FLOAT {:d}\n",
                      algebra.custom.has_value(), is_float(algebra.acc));
  text += fmt::format("#define OP_COMMUTES {:d}\n", !algebra.custom && algebra.op != Op::affine);
  if (!algebra.custom) text += fmt::format("#define OP_IS_{}\n", upper_case(name_of(algebra.op)));
  return text + redux_parameter(algebra) + operator_parameters(algebra);
}

std::string shape_parameters(const Shape& shape) {
  return fmt::format(
      "#define WG {}\n#define WG_X {}\n#define WG_Y {}\n#define WG_Z {}\n#define ITEMS {}\n"
      "#define NATIVE {:d}\n",
      shape.wg.total(), shape.wg.x, shape.wg.y, shape.wg.z, shape.items,
      shape.path == Path::native);
}

std::string vector_parameters(const Algebra& algebra, u64 vector_items) {
  return fmt::format("#define VECTOR {}\n#define IN_WORDS {}\n#define OUT_WORDS {}\n", vector_items,
                     words_of(vector_items * size_of(algebra.type)),
                     words_of(std::min<u64>(16, vector_items * size_of(algebra.acc))));
}

void limit_registers(ProgramSource& source, const Shape& shape, const DeviceInfo& device,
                     u64 bytes_per_item) {
  if (shape.path != Path::native || device.nvidia_capability() == 0) return;
  constexpr u64 registers_per_unit = 65536;
  constexpr u64 most_groups_per_unit = 16;
  const u64 lanes = max_waves(shape, device) * device.wave_width;
  const u64 registers = std::max<u64>(64, 2 * shape.items * bytes_per_item / sizeof(u32));
  if (registers > 128 || lanes * registers > registers_per_unit) return;
  const u64 groups = std::min(registers_per_unit / (lanes * registers), most_groups_per_unit);
  source.parameters += fmt::format("#define RESIDENT_GROUPS {}\n", groups);
}

u64 vector_items_for(u64 items, ElementType type) { return std::gcd(items, 16 / size_of(type)); }

u64 max_waves(const Shape& shape, const DeviceInfo& device) {
  const bool uses_sub_groups = shape.path == Path::native && device.language == Language::opencl &&
                               device.nvidia_capability() == 0;
  if (uses_sub_groups) return ceil_div(shape.wg.x, device.wave_width) * shape.wg.y * shape.wg.z;
  return ceil_div(shape.wg.total(), device.wave_width);
}

u64 group_scratch_bytes(const Shape& shape, const DeviceInfo& device, ElementType acc) {
  constexpr u64 padding = 32;
  const u64 lanes = shape.path == Path::native ? 1 : shape.wg.total();
  return max_waves(shape, device) * size_of(acc) + lanes * sizeof(u32) + padding;
}

u64 tile_scan_bytes(const Shape& shape, const DeviceInfo& device, ElementType acc,
                    u64 vector_items) {
  const u64 vectors = shape.tile() / vector_items;
  const u64 window = max_waves(shape, device) * (size_of(acc) + sizeof(u32)) + 32;
  return (vectors + vectors / 32) * size_of(acc) + group_scratch_bytes(shape, device, acc) + window;
}

u64 group_depth(const Shape& shape, const DeviceInfo& device) {
  return std::bit_width(std::min(device.wave_width, shape.wg.total()) - 1) +
         max_waves(shape, device);
}

}  // namespace lockstep
