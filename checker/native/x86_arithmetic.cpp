// The usual cases of the common arithmetic. An edge, such as a shift by the whole width, stops the
// code, so only engine/arithmetic.cpp says what it gives.

#include <bit>
#include <cmath>

#include "checker/native/x86_writer.hpp"

namespace lockstep::checker {
namespace {

using namespace Xbyak::util;
using Xbyak::Reg32e;
using Xbyak::Xmm;

// Of a float.
constexpr u32 exponent_bias = 127;
constexpr int fraction_bits = 23;

bool is_division(Op op) { return op == Op::divide || op == Op::remainder; }

/// The step's divisor, if a shift or a product can stand in for the division. Otherwise 0.
u64 handy_divisor(const LaneValues& values, const Step& step) {
  const u64 divisor = values.operand_of(step, 1).literal.value_or(0);
  if (divisor < 2 || divisor >= 1 << 30) return 0;
  const bool is_mask = !is_signed(step.type) && std::has_single_bit(divisor);
  return is_mask || width_of(step.type) == Width::word ? divisor : 0;
}

class ArithmeticWriter {
 public:
  ArithmeticWriter(X86Writer& code, const LaneValues& values, const Step& step)
      : code_(code), values_(values), step_(step), result_(values.result_of(step)) {}

  bool write() {
    if (step_.op == Op::move || step_.op == Op::spoil) return move();
    if (is_half(step_.type) || is_half(step_.from)) return false;
    if (step_.op == Op::convert)
      return step_.mode == static_cast<u8>(Rounding::nearest) && convert();
    if (is_float(step_.type)) return on_floats();
    if (!on_integers()) return false;
    code_.put_integer(result_);
    return true;
  }

 private:
  [[nodiscard]] const LaneValue& in(size_t position) const {
    return values_.operand_of(step_, position);
  }
  [[nodiscard]] Xbyak::Label& stop() const { return code_.stop_at(step_); }
  [[nodiscard]] Reg32e typed(const Xbyak::Reg& whole) const {
    return X86Writer::sized(whole, width_of(step_.type));
  }
  [[nodiscard]] bool is_double() const { return step_.type == Type::f64; }

  /// Leaves an integer of the type `from` in all of rax.
  void widen(const LaneValue& value) {
    const Reg32e held = code_.get(value, rax);
    step_.from == Type::s32 ? code_.movsxd(rax, held) : code_.mov(rax, held.cvt64());
  }

  bool move() {
    if (step_.op == Op::spoil) {
      const Reg32e spoils = code_.get(in(1), rax);
      code_.test(spoils, spoils);
      code_.jnz(stop());
    }
    if (result_.is_float && code_.condition == X86Writer::Condition::always) {
      code_.vmovaps(xmm0, code_.get(in(0), xmm0));
      code_.put_float(result_);
    } else {
      code_.copy(in(0), rax);
      code_.put_integer(result_);
    }
    return true;
  }

  /// Leaves the result in rax.
  bool on_integers() {
    if (is_shift(step_.op)) return shift();
    if (is_division(step_.op)) return divide();
    switch (step_.op) {
      case Op::select: {
        const Reg32e chosen = code_.copy(in(1), rax);
        const Reg32e other = code_.get(in(2), rcx);
        const Reg32e flag = code_.get(in(0), rdx);
        code_.test(flag, flag);
        code_.cmovz(chosen, other);
        return true;
      }
      case Op::count_ones:
        code_.popcnt(typed(rax), code_.get(in(0), rax));
        return true;
      case Op::leading_zeros:
        code_.lzcnt(typed(rax), code_.get(in(0), rax));
        return true;
      case Op::high_word:
        code_.shr(code_.copy(in(0), rax), 32);
        return true;
      case Op::pack:
        code_.shl(code_.copy(in(1), rax).cvt64(), 32);
        code_.or_(rax, code_.get(in(0), rcx).cvt64());
        return true;
      case Op::multiply_high:
        code_.copy(in(0), rax);
        is_signed(step_.type) ? code_.imul(code_.get(in(1), rcx))
                              : code_.mul(code_.get(in(1), rcx));
        code_.mov(typed(rax), typed(rdx));
        return true;
      case Op::index:
        return index();
      default:
        return step_.operand_count == 2 && on_two_integers();
    }
  }

  bool on_two_integers() {
    const Reg32e a = code_.copy(in(0), rax);
    const Reg32e b = code_.get(in(1), rcx);
    const bool has_sign = is_signed(step_.type);
    switch (step_.op) {
      case Op::add:
        code_.add(a, b);
        break;
      case Op::subtract:
        code_.sub(a, b);
        break;
      case Op::multiply:
        code_.imul(a, b);
        break;
      case Op::bit_and:
        code_.and_(a, b);
        break;
      case Op::bit_or:
        code_.or_(a, b);
        break;
      case Op::bit_xor:
        code_.xor_(a, b);
        break;
      case Op::minimum:
        code_.cmp(a, b);
        has_sign ? code_.cmovg(a, b) : code_.cmova(a, b);
        break;
      case Op::maximum:
        code_.cmp(a, b);
        has_sign ? code_.cmovl(a, b) : code_.cmovb(a, b);
        break;
      case Op::compare:
        code_.cmp(a, b);
        set_flag_from_comparison();
        break;
      default:
        return false;
    }
    return true;
  }

  void set_flag_from_comparison() {
    const bool has_sign = is_signed(step_.type);
    switch (static_cast<Comparison>(step_.mode)) {
      case Comparison::equal:
        code_.sete(al);
        break;
      case Comparison::not_equal:
        code_.setne(al);
        break;
      case Comparison::less:
        has_sign ? code_.setl(al) : code_.setb(al);
        break;
      default:
        has_sign ? code_.setle(al) : code_.setbe(al);
    }
    code_.movzx(eax, al);
  }

  bool shift() {
    const Reg32e a = code_.copy(in(0), rax);
    const bool goes_left = step_.op == Op::shift_left;
    if (const auto by = static_cast<int>(step_.immediate); by != 0) {
      goes_left ? code_.shl(a, by) : is_signed(step_.type) ? code_.sar(a, by) : code_.shr(a, by);
      return true;
    }
    const Reg32e by = code_.get(in(1), rcx);
    code_.cmp(by, a.getBit());
    code_.jae(stop());
    goes_left               ? code_.shlx(a, a, typed(by))
    : is_signed(step_.type) ? code_.sarx(a, a, typed(by))
                            : code_.shrx(a, a, typed(by));
    return true;
  }

  bool divide() {
    const Reg32e a = code_.copy(in(0), rax);
    if (const u64 divisor = handy_divisor(values_, step_); divisor != 0) {
      divide_by_constant(a, static_cast<u32>(divisor));
      return true;
    }
    const Reg32e b = code_.get(in(1), rcx);
    code_.test(b, b);
    code_.jz(stop());
    if (is_signed(step_.type)) {
      code_.cmp(b, ~0U);
      code_.je(stop());
      a.isBit(64) ? code_.cqo() : code_.cdq();
      code_.idiv(b);
    } else {
      code_.xor_(edx, edx);
      code_.div(b);
    }
    if (step_.op == Op::remainder) code_.mov(a, typed(rdx));
    return true;
  }

  /// A word's quotient is the top of its product with a reciprocal that is rounded up (Granlund and
  /// Montgomery, 1994). That is one too low for a negative word.
  void divide_by_constant(const Reg32e& a, u32 divisor) {
    if (!is_signed(step_.type) && std::has_single_bit(divisor))
      return step_.op == Op::divide ? code_.shr(a, std::countr_zero(divisor))
                                    : code_.and_(a, divisor - 1);
    is_signed(step_.type) ? code_.movsxd(rcx, eax) : code_.mov(ecx, eax);
    code_.lea(rdx, ptr[rcx + rcx]);
    code_.mov(rax, (u64{1} << 63U) / divisor + 1);
    code_.imul(rdx);
    code_.mov(rax, rcx);
    code_.shr(rax, 63);
    code_.add(eax, edx);
    if (step_.op == Op::divide) return;
    code_.imul(eax, eax, -static_cast<int>(divisor));
    code_.add(eax, ecx);
  }

  bool index() {
    widen(in(1));
    if (const auto scale = static_cast<u64>(step_.immediate); std::has_single_bit(scale)) {
      code_.shl(rax, std::countr_zero(scale));
    } else {
      code_.mov(rcx, scale);
      code_.imul(rax, rcx);
    }
    const Reg32e base = code_.get(in(0), rcx);
    code_.add(rax, base);
    if (width_of(step_.from) == Width::word) return true;
    code_.mov(rdx, rax);
    code_.xor_(rdx, base);
    code_.shr(rdx, window_bits);
    code_.jnz(stop());
    return true;
  }

  bool on_floats() {
    if (step_.op == Op::compare) return compare_floats();
    if (step_.op == Op::round) return round();
    if (step_.op == Op::special) return !is_double() && on_special_floats();
    if (step_.mode != static_cast<u8>(Rounding::nearest)) return false;
    const Xmm a = code_.get(in(0), xmm0);
    const Xmm b = step_.operand_count > 1 ? code_.get(in(1), xmm1) : a;
    switch (step_.op) {
      case Op::add:
        is_double() ? code_.vaddsd(xmm0, a, b) : code_.vaddss(xmm0, a, b);
        break;
      case Op::subtract:
        is_double() ? code_.vsubsd(xmm0, a, b) : code_.vsubss(xmm0, a, b);
        break;
      case Op::multiply:
        is_double() ? code_.vmulsd(xmm0, a, b) : code_.vmulss(xmm0, a, b);
        break;
      case Op::divide:
        is_double() ? code_.vdivsd(xmm0, a, b) : code_.vdivss(xmm0, a, b);
        break;
      case Op::square_root:
        is_double() ? code_.vsqrtsd(xmm0, a, a) : code_.vsqrtss(xmm0, a, a);
        break;
      case Op::multiply_add: {
        const Xmm c = code_.get(in(2), xmm2);
        code_.vmovaps(xmm0, a);
        is_double() ? code_.vfmadd213sd(xmm0, b, c) : code_.vfmadd213ss(xmm0, b, c);
        break;
      }
      case Op::minimum:
      case Op::maximum:
        take_extreme(a, b);
        break;
      default:
        return false;
    }
    code_.put_float(result_);
    return true;
  }

  /// Of two zeros, the processor gives the second. So both orders together give the sign.
  void take_extreme(const Xmm& a, const Xmm& b) {
    is_double() ? code_.vucomisd(a, b) : code_.vucomiss(a, b);
    code_.jp(stop());
    if (step_.op == Op::minimum) {
      is_double() ? code_.vminsd(xmm2, a, b) : code_.vminss(xmm2, a, b);
      is_double() ? code_.vminsd(xmm0, b, a) : code_.vminss(xmm0, b, a);
      code_.vorps(xmm0, xmm0, xmm2);
    } else {
      is_double() ? code_.vmaxsd(xmm2, a, b) : code_.vmaxss(xmm2, a, b);
      is_double() ? code_.vmaxsd(xmm0, b, a) : code_.vmaxss(xmm0, b, a);
      code_.vandps(xmm0, xmm0, xmm2);
    }
  }

  /// What the libraries' mathematics is made of.
  bool on_special_floats() {
    const auto which = static_cast<Special>(step_.mode);
    if (which == Special::mantissa || which == Special::exponent || which == Special::is_of_class) {
      take_apart(which);
      code_.put_integer(result_);
      return true;
    }
    if (which == Special::exp2 || which == Special::log2) {
      code_.vmovaps(xmm0, code_.get(in(0), xmm0));
      code_.call_function(which == Special::exp2 ? exp2f : log2f, values_);
    } else if (which == Special::scale) {
      code_.add(code_.copy(in(1), rax), exponent_bias - 1);
      code_.cmp(eax, 2 * exponent_bias);
      code_.jae(stop());
      code_.add(eax, 1);
      code_.shl(eax, fraction_bits);
      code_.vmovd(xmm1, eax);
      code_.vmulss(xmm0, code_.get(in(0), xmm0), xmm1);
    } else {
      return false;
    }
    code_.put_float(result_);
    return true;
  }

  /// Leaves the result for a normal float in rax, and stops at any other.
  void take_apart(Special which) {
    code_.copy(in(0), rax);
    code_.lea(ecx, ptr[rax + rax]);
    code_.shr(ecx, fraction_bits + 1);
    code_.sub(ecx, 1);
    code_.cmp(ecx, 2 * exponent_bias);
    code_.jae(stop());
    if (which == Special::exponent) {
      code_.lea(eax, ptr[rcx - (exponent_bias - 2)]);
    } else if (which == Special::mantissa) {
      code_.and_(eax, ~(0xffU << fraction_bits));
      code_.or_(eax, std::bit_cast<u32>(0.5F));
    } else {
      constexpr u32 negative_normal = 3;
      constexpr u32 positive_normal = 8;
      code_.sar(eax, 31);
      code_.and_(eax, negative_normal - positive_normal);
      code_.add(eax, positive_normal);
      code_.shrx(eax, code_.get(in(1), rcx), eax);
      code_.and_(eax, 1);
    }
  }

  bool compare_floats() {
    constexpr std::array<u8, 4> predicates = {0x00, 0x04, 0x11, 0x12};  // by Comparison
    const Xmm a = code_.get(in(0), xmm0);
    const Xmm b = code_.get(in(1), xmm1);
    const u8 predicate = predicates.at(step_.mode);
    is_double() ? code_.vcmpsd(xmm0, a, b, predicate) : code_.vcmpss(xmm0, a, b, predicate);
    code_.vmovd(eax, xmm0);
    code_.and_(eax, 1);
    code_.put_integer(result_);
    return true;
  }

  bool round() {
    constexpr std::array<u8, 4> controls = {0x8, 0xb, 0x9, 0xa};  // by Rounding
    if (step_.mode >= controls.size()) return false;
    const Xmm a = code_.get(in(0), xmm0);
    const u8 control = controls.at(step_.mode);
    is_double() ? code_.vroundsd(xmm0, a, a, control) : code_.vroundss(xmm0, a, a, control);
    code_.put_float(result_);
    return true;
  }

  bool convert() {
    if (step_.type == Type::flag || step_.from == Type::flag || step_.type == step_.from)
      return false;
    if (is_float(step_.from)) {
      convert_float();
      return true;
    }
    widen(in(0));
    if (!is_float(step_.type)) {
      if (result_.width == Width::word) code_.mov(eax, eax);
      code_.put_integer(result_);
      return true;
    }
    if (step_.from == Type::u64) {
      code_.test(rax, rax);
      code_.js(stop());
    }
    code_.vxorps(xmm0, xmm0, xmm0);
    is_double() ? code_.vcvtsi2sd(xmm0, xmm0, rax) : code_.vcvtsi2ss(xmm0, xmm0, rax);
    code_.put_float(result_);
    return true;
  }

  void convert_float() {
    const Xmm a = code_.get(in(0), xmm0);
    if (is_float(step_.type)) {
      is_double() ? code_.vcvtss2sd(xmm0, a, a) : code_.vcvtsd2ss(xmm0, a, a);
      return code_.put_float(result_);
    }
    // What does not fit a pair becomes the least signed one, which alone overflows when lowered.
    step_.from == Type::f64 ? code_.vcvttsd2si(rax, a) : code_.vcvttss2si(rax, a);
    if (step_.type == Type::s64) {
      code_.cmp(rax, 1);
      code_.jo(stop());
    } else if (step_.type == Type::s32) {
      code_.movsxd(rcx, eax);
      code_.cmp(rcx, rax);
      code_.jne(stop());
      code_.mov(eax, eax);
    } else {
      code_.mov(rcx, rax);
      code_.shr(rcx, step_.type == Type::u32 ? 32 : 63);
      code_.jnz(stop());
    }
    code_.put_integer(result_);
  }

  X86Writer& code_;
  const LaneValues& values_;
  const Step& step_;
  const LaneValue& result_;
};

}  // namespace

bool write_arithmetic(X86Writer& code, const LaneValues& values, const Step& step) {
  return ArithmeticWriter(code, values, step).write();
}

bool can_be_conditional(const LaneValues& values, const Step& step) {
  if (step.op == Op::move) return true;
  if (!is_arithmetic(step.op) || is_float(step.type) || is_float(step.from)) return false;
  if (is_shift(step.op)) return step.immediate != 0;
  if (is_division(step.op)) return handy_divisor(values, step) != 0;
  return step.op <= Op::multiply || step.op == Op::compare ||
         (step.op >= Op::bit_and && step.op <= Op::bit_xor);
}

}  // namespace lockstep::checker
