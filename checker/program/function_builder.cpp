#include "checker/program/function_builder.hpp"

#include <bit>

namespace lockstep::checker {
namespace {

unsigned bits_in(Width width) { return width == Width::flag ? 1 : width == Width::word ? 32 : 64; }

u64 ones(unsigned count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

u64 sign_bit(Type type) { return u64{1} << (is_half(type) ? 15 : bits_in(width_of(type)) - 1); }

}  // namespace

FunctionBuilder::FunctionBuilder(WaveFunction& function) : function_(function) { new_block(); }

u32 FunctionBuilder::new_block() {
  function_.blocks.emplace_back();
  return static_cast<u32>(function_.blocks.size() - 1);
}

bool FunctionBuilder::is_block_ended() const {
  const BasicBlock& block = function_.blocks[block_];
  return !block.empty() && block.back().op >= Op::jump;
}

ValueId FunctionBuilder::new_register(Width width) {
  function_.values.push_back({.width = width});
  return static_cast<ValueId>(function_.values.size() - 1);
}

ValueId FunctionBuilder::fixed(const WaveValue& value) {
  const auto [entry, is_new] = fixed_.try_emplace(value, function_.values.size());
  if (is_new) function_.values.push_back(value);
  return entry->second;
}

ValueId FunctionBuilder::constant(Width width, u64 bits) {
  return fixed({WaveValue::Kind::constant, width, 0, 0, bits & ones(bits_in(width))});
}

ValueId FunctionBuilder::launch_fact(LaunchFact fact, u64 axis) {
  return fixed({WaveValue::Kind::launch_fact, Width::word, 0, static_cast<u32>(fact), axis});
}

ValueId FunctionBuilder::new_private_variable(u32 bytes) {
  function_.private_bytes.push_back(bytes);
  return add_with_result(Width::pair, {.op = Op::private_address,
                                       .immediate = std::ssize(function_.private_bytes) - 1});
}

Instruction& FunctionBuilder::add(Instruction instruction) {
  instruction.site.frame = frame_;
  instruction.statement = statement_;
  return function_.blocks[block_].emplace_back(std::move(instruction));
}

ValueId FunctionBuilder::add_with_result(Width width, Instruction instruction) {
  instruction.results = {new_register(width)};
  return add(std::move(instruction)).results[0];
}

void FunctionBuilder::move(ValueId to, ValueId from) {
  add({.op = Op::move, .type = bits_of(width(to)), .results = {to}, .operands = {from}});
}

ValueId FunctionBuilder::compare(Comparison how, Type type, ValueId a, ValueId b) {
  return add_with_result(Width::flag, {.op = Op::compare,
                                       .type = type,
                                       .site = {.operation = static_cast<u8>(how)},
                                       .operands = {a, b}});
}

ValueId FunctionBuilder::is_zero(ValueId number) {
  return compare(Comparison::equal, bits_of(width(number)), number, constant(width(number), 0));
}

ValueId FunctionBuilder::select(ValueId flag, ValueId then, ValueId otherwise) {
  if (is_constant(flag)) return value(flag).bits != 0 ? then : otherwise;
  return compute(Op::select, bits_of(width(then)), {flag, then, otherwise});
}

ValueId FunctionBuilder::convert(Type to, Type from, ValueId number, Rounding rounding) {
  if (to == from || (!is_float(to) && !is_float(from) && width_of(to) == width_of(from)))
    return number;
  if (from == Type::bf16) return convert(to, Type::f32, shift_left(number, 16), rounding);
  if (from == Type::f16 && to != Type::f32)
    return convert(to, Type::f32, convert(Type::f32, from, number), rounding);
  if (is_half(to) && !is_float(from))
    return convert(to, Type::f64, convert(Type::f64, from, number, rounding), rounding);
  if (is_float(from) && !is_float(to)) {
    if (rounding != Rounding::towards_zero) number = compute(Op::round, from, {number}, rounding);
    rounding = Rounding::nearest;
  }
  const ValueId result = compute(Op::convert, to, {number}, rounding);
  last().from = from;
  return result;
}

ValueId FunctionBuilder::resize(Width to, ValueId bits) {
  if (to == width(bits)) return bits;
  if (is_constant(bits)) return constant(to, value(bits).bits);
  if (WaveValue fact = value(bits);
      fact.kind == WaveValue::Kind::launch_fact && to != Width::flag) {
    fact.width = to;
    return fixed(fact);
  }
  if (width(bits) == Width::flag) return select(bits, constant(to, 1), constant(to, 0));
  if (to != Width::flag) return convert(bits_of(to), bits_of(width(bits)), bits);
  return compare(Comparison::not_equal, bits_of(width(bits)), low_bits(bits, 1),
                 constant(width(bits), 0));
}

ValueId FunctionBuilder::pack(ValueId low, ValueId high) {
  return compute(Op::pack, Type::u64, {low, high});
}

ValueId FunctionBuilder::high_word(ValueId pair) {
  return compute(Op::high_word, Type::u32, {pair});
}

ValueId FunctionBuilder::count_bits(Op op, ValueId bits) {
  return add_with_result(Width::word, {.op = op, .type = bits_of(width(bits)), .operands = {bits}});
}

ValueId FunctionBuilder::special(Special which, Type type, Width result, Values operands) {
  return add_with_result(result, {.op = Op::special,
                                  .type = type,
                                  .site = {.operation = static_cast<u8>(which)},
                                  .operands = std::move(operands)});
}

ValueId FunctionBuilder::spoil(ValueId value, ValueId flag, Cause cause) {
  return compute(Op::spoil, bits_of(width(value)), {value, flag}, cause);
}

ValueId FunctionBuilder::unset(Width width) {
  return spoil(constant(width, 0), constant(Width::flag, 1), Cause::private_variable);
}

ValueId FunctionBuilder::divide(Op op, Type type, ValueId dividend, ValueId divisor) {
  const u64 known = value(divisor).bits;
  const unsigned size = bits_in(width_of(type));
  if (is_constant(divisor) && std::has_single_bit(known) && known > 1 && known >> (size - 1) == 0) {
    const auto shift = static_cast<unsigned>(std::countr_zero(known));
    if (!is_signed(type))
      return op == Op::divide ? shift_right(dividend, shift) : low_bits(dividend, shift);
    // A negative number is first raised, so that it is rounded towards zero.
    const ValueId raised =
        plus(dividend, low_bits(compute(Op::shift_right, type, {dividend, word(size - 1)}), shift));
    if (op == Op::divide) return compute(Op::shift_right, type, {raised, word(shift)});
    return minus(dividend, bit_and(raised, constant(width_of(type), 0 - known)));
  }
  const ValueId result = compute(op, type, {dividend, divisor});
  if (is_constant(divisor) && value(divisor).bits != 0) return result;
  return spoil(result, is_zero(divisor), Cause::division_by_zero);
}

ValueId FunctionBuilder::position(Position which) {
  return compute(Op::position, Type::u32, {}, which);
}

ValueId FunctionBuilder::offset(ValueId address, Type index_type, ValueId index, i64 scale) {
  return add_with_result(Width::pair, {.op = Op::index,
                                       .type = Type::u64,
                                       .from = index_type,
                                       .immediate = scale,
                                       .operands = {address, index}});
}

ValueId FunctionBuilder::shift_left(ValueId bits, unsigned amount) {
  return amount == 0 ? bits : compute(Op::shift_left, bits_of(width(bits)), {bits, word(amount)});
}

ValueId FunctionBuilder::shift_right(ValueId bits, unsigned amount) {
  return amount == 0 ? bits : compute(Op::shift_right, bits_of(width(bits)), {bits, word(amount)});
}

ValueId FunctionBuilder::low_bits(ValueId bits, unsigned count) {
  if (count >= bits_in(width(bits))) return bits;
  if (is_constant(bits)) return constant(width(bits), value(bits).bits & ones(count));
  return bit_and(bits, constant(width(bits), ones(count)));
}

ValueId FunctionBuilder::extend_sign(ValueId bits, unsigned count) {
  const unsigned spare = bits_in(width(bits)) - count;
  if (spare == 0) return bits;
  return compute(Op::shift_right, width(bits) == Width::word ? Type::s32 : Type::s64,
                 {shift_left(bits, spare), word(spare)});
}

ValueId FunctionBuilder::compute_float(Op op, Type type, Values operands, Rounding rounding) {
  if (!is_half(type)) return compute(op, type, std::move(operands), rounding);
  // A float has over twice the digits, which is enough for all but a product with a sum.
  const Type wider = op == Op::multiply_add ? Type::f64 : Type::f32;
  for (ValueId& operand : operands) operand = convert(wider, type, operand);
  if (op == Op::multiply_add && type == Type::bf16) {
    // Even a double would lose a tiny addend, which still decides a tie. So that is made larger.
    const ValueId product =
        absolute_float(wider, compute(Op::multiply, wider, {operands[0], operands[1]}));
    const ValueId finite = compute(Op::minimum, wider, {product, float_constant(wider, 0x1p300)});
    const ValueId size = absolute_float(wider, operands[2]);
    const ValueId raised =
        compute(Op::maximum, wider,
                {size, compute(Op::multiply, wider, {finite, float_constant(wider, 0x1p-30)})});
    const ValueId is_nonzero = compare(Comparison::less, wider, pair(0), size);
    operands[2] = select(is_nonzero, copy_sign(wider, raised, operands[2]), operands[2]);
  }
  const ValueId wide = compute(op, wider, std::move(operands), rounding);
  return convert(type, wider, wide, op == Op::round ? Rounding::nearest : rounding);
}

ValueId FunctionBuilder::compare_floats(Comparison how, Type type, ValueId a, ValueId b) {
  const Type wider = is_half(type) ? Type::f32 : type;
  const ValueId first = convert(wider, type, a);
  return compare(how, wider, first, convert(wider, type, b));
}

ValueId FunctionBuilder::negate_float(Type type, ValueId number) {
  return bit_xor(number, constant(width_of(type), sign_bit(type)));
}

ValueId FunctionBuilder::absolute_float(Type type, ValueId number) {
  return bit_and(number, constant(width_of(type), sign_bit(type) - 1));
}

ValueId FunctionBuilder::copy_sign(Type type, ValueId magnitude, ValueId sign) {
  const ValueId size = absolute_float(type, magnitude);
  return bit_or(size, bit_and(sign, constant(width_of(type), sign_bit(type))));
}

ValueId FunctionBuilder::float_constant(Type type, double number) {
  if (type == Type::f64) return pair(std::bit_cast<u64>(number));
  return convert(type, Type::f32, word(std::bit_cast<u32>(static_cast<float>(number))));
}

ValueId FunctionBuilder::widen_address(Zone zone, ValueId narrow) {
  WaveValue known = value(narrow);
  if (known.kind != WaveValue::Kind::variable_address)
    return offset(pair(zone_origin(zone)), Type::u32, narrow);
  known.width = Width::pair;
  return fixed(known);
}

ValueId FunctionBuilder::is_in_zone(Zone zone, ValueId address) {
  return compare(Comparison::equal, Type::u32, high_word(address), word(zone_origin(zone) >> 32U));
}

ValueId FunctionBuilder::wave_operation(WaveOperation operation, ValueId value, ValueId operand,
                                        ValueId mask, u16 flags) {
  const bool votes = operation == WaveOperation::ballot || operation == WaveOperation::match;
  Values operands = {operation == WaveOperation::match ? resize(Width::pair, value) : value,
                     operand, resize(Width::pair, mask)};
  return add_with_result(votes ? Width::pair : Width::word,
                         {.op = Op::wave,
                          .site = {.flags = flags, .operation = static_cast<u8>(operation)},
                          .operands = std::move(operands)});
}

void FunctionBuilder::jump(u32 target) { add({.op = Op::jump, .targets = {target}}); }

void FunctionBuilder::branch(ValueId flag, u32 then, u32 otherwise) {
  add({.op = Op::branch, .operands = {flag}, .targets = {then, otherwise}});
}

void FunctionBuilder::only_if(ValueId flag, const std::function<void()>& body) {
  const u32 inside = new_block();
  const u32 after = new_block();
  branch(flag, inside, after);
  continue_in(inside);
  body();
  if (!is_block_ended()) jump(after);
  continue_in(after);
}

void FunctionBuilder::repeat(const std::function<ValueId()>& body) {
  const u32 inside = new_block();
  const u32 after = new_block();
  jump(inside);
  continue_in(inside);
  branch(body(), inside, after);
  continue_in(after);
}

}  // namespace lockstep::checker
