// A routine's code: its way in and its ways out, its jumps, and its accesses.

#include <algorithm>
#include <deque>

#include "checker/native/x86_writer.hpp"

namespace lockstep::checker {
namespace {

using namespace Xbyak::util;

constexpr std::array saved_registers = {rbx, rbp, r12, r13, r14, r15};

class RoutineWriter {
 public:
  RoutineWriter(X86Writer& code, const LaneRoutine& routine, const NativeCode& made,
                std::span<const Site> sites, bool logs_reads)
      : code_(code),
        routine_(routine),
        made_(made),
        values_(made.values),
        sites_(sites),
        logs_reads_(logs_reads),
        labels_(routine.steps().size()) {}

  /// Returns the place of each step's code.
  std::vector<const void*> write() {
    for (const auto& saved : saved_registers) code_.push(saved);
    code_.mov(r15, trips_left());
    code_.load_homes(values_);
    code_.jmp(rsi);
    for (const Step& step : routine_.steps()) {
      if (step.loop != nullptr) code_.align(32);
      code_.L(label_of(step));
      if (!write_step(step)) code_.jmp(code_.stop_at(step));
    }
    write_stops();
    code_.readyRE();
    std::vector<const void*> places;
    for (const Xbyak::Label& label : labels_) places.push_back(label.getAddress());
    return places;
  }

 private:
  static Xbyak::Address trips_left() { return ptr[rdi + offsetof(LaneState, trips_left)]; }

  Xbyak::Label& label_of(const Step& step) {
    return routine_.holds(&step) ? labels_[static_cast<size_t>(&step - routine_.first)]
                                 : code_.stop_at(step);
  }

  void write_stops() {
    Xbyak::Label way_out;
    for (auto& [step, label] : code_.stops) {
      code_.L(label);
      code_.mov(rax, reinterpret_cast<u64>(step));
      code_.jmp(way_out);
    }
    code_.L(way_out);
    code_.mov(trips_left(), r15);
    for (size_t at = saved_registers.size(); at-- > 0;) code_.pop(saved_registers.at(at));
    code_.ret();
  }

  /// Returns false if the step is left to the interpreter.
  bool write_step(const Step& step) {
    if (is_arithmetic(step.op)) return write_arithmetic(code_, values_, step);
    if (is_fixed_for_lane(step.op)) {
      code_.mov(rax, code_.cell(values_.cell_given_for(step)));
      code_.put_integer(values_.result_of(step));
    } else if (step.op == Op::jump) {
      write_jump(step, *step.targets[0]);
    } else if (step.op == Op::branch) {
      write_branch(step);
    } else if (step.op == Op::check_index) {
      write_index_check(step);
    } else if (made_.window_of(step) != NativeCode::no_window) {
      write_access(step);
    } else {
      return false;
    }
    return true;
  }

  void write_jump(const Step& from, const Step& target) {
    if (&target <= &from) {
      code_.sub(r15, 1);
      code_.jnz(label_of(target));
      code_.jmp(code_.stop_at(target));
    } else if (&target != from.next()) {
      code_.jmp(label_of(target));
    }
  }

  /// Only a loop's last step leads backwards, and that is a jump.
  void write_branch(const Step& step) {
    const Xbyak::Reg32e flag = code_.get(values_.operand_of(step, 0), rsi);
    if (has_short_arms(step)) {
      if (flag != esi) code_.mov(esi, flag);
      write_arm(step, 0, X86Writer::Condition::if_set);
      write_arm(step, 1, X86Writer::Condition::if_clear);
      return write_jump(step, *step.join);
    }
    code_.test(flag, flag);
    if (step.targets[0] == step.next()) return code_.jz(label_of(*step.targets[1]));
    code_.jnz(label_of(*step.targets[0]));
    write_jump(step, *step.targets[1]);
  }

  static std::span<const Step> arm_of(const Step& branch, size_t side) {
    const Step* end = branch.targets.at(side);
    while (end != branch.join && end->op != Op::jump) end = end->next();
    return {branch.targets.at(side), end};
  }

  /// Running both such arms costs less than the processor's wrong guesses at the branch.
  [[nodiscard]] bool has_short_arms(const Step& branch) const {
    constexpr size_t most_steps = 10;
    if (!routine_.holds(branch.join)) return false;
    const auto suits = [&](const Step& step) { return can_be_conditional(values_, step); };
    const std::span first = arm_of(branch, 0);
    const std::span second = arm_of(branch, 1);
    return first.size() + second.size() <= most_steps && std::ranges::all_of(first, suits) &&
           std::ranges::all_of(second, suits);
  }

  void write_arm(const Step& branch, size_t side, X86Writer::Condition condition) {
    for (const Step& step : arm_of(branch, side)) {
      code_.condition = step.kept_lanes != 0 ? condition : X86Writer::Condition::always;
      write_arithmetic(code_, values_, step);
    }
    code_.condition = X86Writer::Condition::always;
  }

  void write_index_check(const Step& step) {
    constexpr u64 largest_word = (u64{1} << 31U) - 1;
    code_.cmp(code_.get(values_.operand_of(step, 0), rax),
              static_cast<u32>(std::min(static_cast<u64>(step.immediate), largest_word)));
    code_.jae(code_.stop_at(step));
  }

  [[nodiscard]] Xbyak::Address window_field(const Step& step, size_t offset) const {
    return qword[rdi + offsetof(LaneState, windows) + sizeof(MemoryWindow) * made_.window_of(step) +
                 offset];
  }
  [[nodiscard]] Xbyak::Address element_of(const Step& step, const Xbyak::Reg64& start,
                                          size_t number) const {
    const u32 bytes = sites_[step.site].bytes;
    return Xbyak::AddressFrame(8 * bytes)[start + number * bytes];
  }

  /// rcx holds the offset in the window, and at last the host's address.
  void write_access(const Step& step) {
    const Site& site = sites_[step.site];
    code_.sub(code_.copy(values_.operand_of(step, 0), rcx),
              window_field(step, offsetof(MemoryWindow, first_address)));
    code_.cmp(rcx, window_field(step, offsetof(MemoryWindow, addresses)));
    code_.jae(code_.stop_at(step));
    if (site.alignment > 1) {
      code_.test(ecx, site.alignment - 1U);
      code_.jnz(code_.stop_at(step));
    }
    if (made_.has_private_memory) write_origins_check(step);
    if (logs_reads_ && step.op == Op::load) write_log_entry(step);
    code_.add(rcx, window_field(step, offsetof(MemoryWindow, data)));
    for (size_t at = 0; at < step.elements(); ++at) {
      const Xbyak::Address element = element_of(step, rcx, at);
      if (step.op == Op::store) {
        code_.copy(values_.operand_of(step, 1 + at), rax);
        code_.mov(element, rax.changeBit(8 * site.bytes));
      } else {
        site.bytes < 4 ? code_.movzx(eax, element)
                       : code_.mov(rax.changeBit(8 * site.bytes), element);
        code_.put_integer(values_.result_of(step, at));
      }
    }
  }

  /// Stops at a byte that is unset, unless this is the first store to a whole element.
  void write_origins_check(const Step& step) {
    code_.mov(rax, rcx);
    code_.and_(rax, window_field(step, offsetof(MemoryWindow, origins_mask)));
    code_.add(rax, window_field(step, offsetof(MemoryWindow, origins)));
    if (step.op == Op::load || step.elements() > 1) {
      for (size_t at = 0; at < step.elements(); ++at) {
        code_.cmp(element_of(step, rax, at), 0);
        code_.jne(code_.stop_at(step));
      }
      return;
    }
    constexpr u64 never_set = 0x0101010101010101 * static_cast<u64>(Cause::private_variable);
    const Xbyak::Address origins = element_of(step, rax, 0);
    const u8 bytes = sites_[step.site].bytes;
    Xbyak::Label is_set;
    code_.cmp(origins, 0);
    code_.je(is_set);
    code_.mov(rdx, never_set);
    code_.cmp(origins, rdx.changeBit(8 * bytes));
    code_.jne(code_.stop_at(step));
    code_.mov(origins, 0);
    code_.mov(rdx, window_field(step, offsetof(MemoryWindow, unset_bytes)));
    code_.sub(qword[rdx], bytes);
    code_.L(is_set);
  }

  void write_log_entry(const Step& step) {
    const Xbyak::Address logged = qword[rdi + offsetof(LaneState, logged)];
    const Xbyak::RegExp entry = rdi + offsetof(LaneState, log) + rax * sizeof(LoggedRead);
    code_.mov(rax, logged);
    code_.cmp(rax, LaneState::longest_log);
    code_.jae(code_.stop_at(step));
    code_.mov(dword[entry + offsetof(LoggedRead, window)], made_.window_of(step));
    code_.mov(dword[entry + offsetof(LoggedRead, offset)], ecx);
    code_.add(rax, 1);
    code_.mov(logged, rax);
  }

  X86Writer& code_;
  const LaneRoutine& routine_;
  const NativeCode& made_;
  const LaneValues& values_;
  std::span<const Site> sites_;
  bool logs_reads_;
  std::deque<Xbyak::Label> labels_;  ///< of each step
};

}  // namespace

std::shared_ptr<const NativeCode> NativeCode::compile(const LaneRoutine& routine,
                                                      const PreparedKernel& kernel,
                                                      bool logs_reads) {
  auto made = std::make_shared<NativeCode>(routine, LaneValues(routine, kernel, X86Writer::homes));
  // A function that is called may be given a pointer to its caller's variables.
  const PreparedFunction& function = routine.function;
  made->has_private_memory =
      !function.variables.empty() || (&function != kernel.body && !function.is_pure);
  for (const Step& step : routine.steps()) {
    // Only private memory can be written with no analysis watching.
    const bool has_window =
        step.op == Op::load || (step.op == Op::store && made->has_private_memory);
    made->window_numbers_.push_back(has_window ? made->windows++ : no_window);
  }
  if (made->values.cells > LaneState::most_cells || made->windows > LaneState::most_windows)
    return nullptr;
  try {
    const auto code = std::make_shared<X86Writer>();
    made->places_ = RoutineWriter(*code, routine, *made, kernel.sites, logs_reads).write();
    made->enter_ = code->getCode<decltype(enter_)>();
    made->code_ = code;
  } catch (const Xbyak::Error& error) {
    if (error != Xbyak::ERR_CANT_PROTECT) throw;
    return nullptr;
  }
  return made;
}

}  // namespace lockstep::checker
