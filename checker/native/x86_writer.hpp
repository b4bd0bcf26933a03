// Writes x86-64 code that moves a routine's values between their cells, their homes and the scratch
// registers.
//
// rdi points to the LaneState, r15 counts the trips, and esi holds the condition of an assignment.
// rax, rcx, rdx and xmm0 to xmm2 are scratch, and the others are homes. A word or flag in an
// integer register has zeros above it.
#pragma once

#include <xbyak/xbyak.h>

#include "checker/native/native_code.hpp"

namespace lockstep::checker {

class X86Writer : public Xbyak::CodeGenerator {
 public:
  static constexpr std::array integer_homes = {
      Xbyak::Operand::RBX, Xbyak::Operand::RBP, Xbyak::Operand::R8,
      Xbyak::Operand::R9,  Xbyak::Operand::R10, Xbyak::Operand::R11,
      Xbyak::Operand::R12, Xbyak::Operand::R13, Xbyak::Operand::R14};
  static constexpr int first_float_home = 3;
  static constexpr LaneValues::Homes homes = {integer_homes.size(), 16 - first_float_home};

  /// When an assignment to a register of the wave program takes effect.
  enum class Condition : u8 { always, if_set, if_clear };

  X86Writer();

  /// The part of a register that holds this width.
  static Xbyak::Reg32e sized(const Xbyak::Reg& whole, Width width) {
    return Xbyak::Reg32e(whole.getIdx(), width == Width::pair ? 64 : 32);
  }
  [[nodiscard]] Xbyak::Address cell(u32 number) const {
    return ptr[rdi + offsetof(LaneState, cells) + sizeof(u64) * number];
  }

  /// Gives a register that holds the value: its home, which must not be changed, or else `scratch`.
  Xbyak::Reg32e get(const LaneValue& value, const Xbyak::Reg64& scratch);
  Xbyak::Xmm get(const LaneValue& value, const Xbyak::Xmm& scratch);
  /// Likewise, but always `scratch`.
  Xbyak::Reg32e copy(const LaneValue& value, const Xbyak::Reg64& scratch);
  /// Assigns what is in rax. It may change rdx.
  void put_integer(const LaneValue& result);
  /// Assigns what is in xmm0, whatever the condition.
  void put_float(const LaneValue& result);
  void load_homes(const LaneValues& values);
  /// Its argument and its result are in xmm0. It must not throw.
  void call_function(float (*function)(float), const LaneValues& values);

  /// Where the code stops at this step.
  Xbyak::Label& stop_at(const Step& step) { return stops[&step]; }

  Condition condition = Condition::always;
  std::map<const Step*, Xbyak::Label> stops;

 private:
  static Xbyak::Reg64 integer_home(int home) {
    return Xbyak::Reg64(integer_homes.at(static_cast<size_t>(home)));
  }
  static Xbyak::Xmm float_home(int home) { return Xbyak::Xmm(first_float_home + home); }
};

// x86_arithmetic.cpp

/// Returns false for a step that is left to the interpreter.
bool write_arithmetic(X86Writer& code, const LaneValues& values, const Step& step);
/// Whether its code is short, never stops, and heeds the writer's condition.
bool can_be_conditional(const LaneValues& values, const Step& step);

}  // namespace lockstep::checker
