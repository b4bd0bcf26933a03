#include "checker/native/x86_writer.hpp"

namespace lockstep::checker {

X86Writer::X86Writer() : CodeGenerator(Xbyak::DEFAULT_MAX_CODE_SIZE, Xbyak::AutoGrow) {
  setDefaultJmpNEAR(true);
}

Xbyak::Reg32e X86Writer::get(const LaneValue& value, const Xbyak::Reg64& scratch) {
  if (value.home && !value.is_float) return sized(integer_home(*value.home), value.width);
  if (!value.home) {
    mov(sized(scratch, value.width), cell(value.cell));
  } else if (value.width == Width::pair) {
    vmovq(scratch, float_home(*value.home));
  } else {
    vmovd(scratch.cvt32(), float_home(*value.home));
  }
  return sized(scratch, value.width);
}

Xbyak::Xmm X86Writer::get(const LaneValue& value, const Xbyak::Xmm& scratch) {
  if (value.home && value.is_float) return float_home(*value.home);
  if (value.home) {
    vmovq(scratch, integer_home(*value.home));
  } else {
    vmovq(scratch, cell(value.cell));
  }
  return scratch;
}

Xbyak::Reg32e X86Writer::copy(const LaneValue& value, const Xbyak::Reg64& scratch) {
  const Xbyak::Reg32e held = get(value, scratch);
  if (held.getIdx() != scratch.getIdx()) mov(sized(scratch, value.width), held);
  return sized(scratch, value.width);
}

void X86Writer::put_integer(const LaneValue& result) {
  if (condition != Condition::always) {
    const Xbyak::Reg64 old = get(result, rdx).cvt64();
    test(esi, esi);
    condition == Condition::if_set ? cmovz(rax, old) : cmovnz(rax, old);
  }
  mov(cell(result.cell), rax);
  if (!result.home) return;
  result.is_float ? vmovq(float_home(*result.home), rax) : mov(integer_home(*result.home), rax);
}

void X86Writer::put_float(const LaneValue& result) {
  vmovq(cell(result.cell), xmm0);
  if (!result.home) return;
  if (result.is_float) {
    vmovaps(float_home(*result.home), xmm0);
  } else if (result.width == Width::pair) {
    vmovq(integer_home(*result.home), xmm0);
  } else {
    vmovd(integer_home(*result.home).cvt32(), xmm0);
  }
}

void X86Writer::load_homes(const LaneValues& values) {
  for (const LaneValue& value : values.values) {
    if (!value.home) continue;
    value.is_float ? vmovq(float_home(*value.home), cell(value.cell))
                   : mov(sized(integer_home(*value.home), value.width), cell(value.cell));
  }
}

void X86Writer::call_function(float (*function)(float), const LaneValues& values) {
  // With the six registers that the routine saved, this also aligns the stack.
  push(rdi);
  mov(rax, reinterpret_cast<u64>(function));
  call(rax);
  pop(rdi);
  load_homes(values);
}

}  // namespace lockstep::checker
