// An instruction as the engine runs it.
#pragma once

#include <memory>
#include <mutex>
#include <span>

#include "checker/program/wave_program.hpp"

namespace lockstep::checker {

/// Where a value's lanes lie: among a frame's registers, or among the kernel's constants.
class Slot {
 public:
  static constexpr u32 alignment = 64;

  /// Takes room at the end of `bytes`.
  static Slot next_in(u32& bytes, Width width, u32 wave_width, bool is_constant) {
    Slot slot;
    slot.bits_ = bytes | static_cast<u32>(width) << 1U | (is_constant ? 1 : 0);
    bytes += width == Width::flag ? alignment : wave_width * (width == Width::word ? 4 : 8);
    return slot;
  }

  [[nodiscard]] u32 offset() const { return bits_ & ~(alignment - 1); }
  [[nodiscard]] bool is_constant() const { return (bits_ & 1U) != 0; }
  [[nodiscard]] Width width() const { return static_cast<Width>(bits_ >> 1U & 3U); }
  auto operator<=>(const Slot&) const = default;

 private:
  u32 bits_ = 0;
};

struct alignas(Slot::alignment) SlotBytes {
  std::array<std::byte, Slot::alignment> bytes;
};

class NativeCode;
struct LaneRoutine;
struct PreparedFunction;
struct Step;
struct Wave;
/// Carries out a step for the wave's active lanes. Returns the next, or null to end the wave's
/// turn.
using Handler = const Step* (*)(Wave&, const Step&);

struct Handlers {
  Handlers(Handler both = nullptr) : of_any_lanes(both), of_one_lane(both) {}
  Handlers(Handler any, Handler one) : of_any_lanes(any), of_one_lane(one) {}

  Handler of_any_lanes;
  Handler of_one_lane;  ///< does the same, and may be quicker
};

/// What an unset condition does at a branch that is a Choice.
struct ChoiceEffect {
  const Step* join = nullptr;
  std::vector<Slot> assigned = {};
};

struct Step {
  Handlers run = {};
  Slot result = {};  ///< the first
  Slot a = {};       ///< the first three operands
  Slot b = {};
  Slot c = {};
  Op op = Op::move;
  Type type = Type::u32;
  Type from = Type::u32;
  u8 mode = 0;
  u32 site = 0;
  u16 result_count = 0;
  u16 operand_count = 0;
  u64 kept_lanes = ~u64{0};     ///< those of the idle lanes whose result must stay: all or none
  i64 immediate = 0;            ///< for a shift by a constant, the amount
  const Slot* slots = nullptr;  ///< all results, and then all operands
  /// Of a jump or branch. For a comparison that decides whether a loop goes on, the first is the
  /// loop's last step.
  std::array<const Step*, 2> targets = {};
  const ChoiceEffect* choice = nullptr;
  const Step* join = nullptr;  ///< of a branch whose arms are straight (straight_arms.hpp)
  /// The loop that starts here, if it is a routine.
  const LaneRoutine* loop = nullptr;
  const LaneRoutine* callee = nullptr;  ///< of a call, likewise

  [[nodiscard]] std::span<const Slot> results() const { return {slots, result_count}; }
  [[nodiscard]] std::span<const Slot> operands() const {
    return {slots + result_count, operand_count};
  }
  /// Of a load or store.
  [[nodiscard]] size_t elements() const { return size_t{result_count} + operand_count - 1; }
  [[nodiscard]] const Step* next() const { return this + 1; }
};

/// Steps in which no lane needs another, so that lanes may run them one after another: a loop, or
/// the whole of a pure function.
struct LaneRoutine {
  /// Native code is made when a wave first wants it.
  struct Compiled {
    std::once_flag is_made;
    std::shared_ptr<const NativeCode> code;
  };

  LaneRoutine(const PreparedFunction& own_function, const Step* first_step, const Step* last_step)
      : function(own_function), first(first_step), last(last_step) {}

  [[nodiscard]] bool holds(const Step* step) const { return step >= first && step <= last; }
  [[nodiscard]] std::span<const Step> steps() const { return {first, last + 1}; }

  const PreparedFunction& function;
  const Step* first;
  const Step* last;                          ///< of a loop, the jump back
  const LaneRoutine* outer = nullptr;        ///< the loop around it, if that is a routine too
  bool forks = false;                        ///< a branch has both of its targets within it
  mutable std::array<Compiled, 2> compiled;  ///< without a log of its reads, and with one
};

}  // namespace lockstep::checker
