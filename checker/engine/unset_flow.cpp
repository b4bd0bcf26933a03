// How unset values pass through registers. analyses/unset_values.hpp has the rules.
//
// Each register has a mask of the lanes in which it is unset, and for those lanes the unset bits
// and their origin. A frame with no such register pays nothing, since its steps never come here.

#include <algorithm>

#include "checker/engine/core.hpp"
#include "checker/engine/handlers.hpp"

namespace lockstep::checker {
namespace {

/// What is unset of one lane's result, before the step overwrites any operand.
class UnsetResult {
 public:
  UnsetResult(const CallFrame& frame, const Step& step, u32 lane)
      : frame_(frame), step_(step), lane_(lane), all_(all_bits(step.result.width())) {
    for (size_t at = step.operand_count; at-- > 0;) {
      in_[at] = frame.unset_at(step.operands()[at], lane);
      if (in_[at].bits != 0) origin_ = in_[at].origin;
    }
  }

  [[nodiscard]] Unset find() const {
    const u64 a = in_[0].bits;
    const u64 b = in_[1].bits;
    switch (step_.op) {
      case Op::move:
      case Op::spoil:
        return in_[0];
      case Op::select:
        return of_selection();
      case Op::pack:
        return moved(a | b << 32U);
      case Op::high_word:
        return moved(a >> 32U);
      case Op::convert:
        if (is_float(step_.type) || is_float(step_.from)) return computed(all_);
        return moved(step_.from == Type::s32 ? static_cast<u64>(static_cast<i32>(a)) : a);
      case Op::bit_and: {
        const u64 bits = (a & b) | (value(0) & b) | (a & value(1));
        return step_.a.is_constant() || step_.b.is_constant() ? moved(bits) : computed(bits);
      }
      case Op::bit_or: {
        const u64 bits = (a & b) | (~value(0) & b) | (a & ~value(1));
        const bool only_packs = ((a | value(0)) & (b | value(1)) & (a | b)) == 0;
        return only_packs ? moved(bits) : computed(bits);
      }
      case Op::bit_xor:
        return computed(a | b);
      case Op::shift_left:
      case Op::shift_right:
        return of_shift();
      case Op::special:
        if (step_.mode != static_cast<u8>(Special::permute_bytes) || in_[2].bits != 0) break;
        return moved(compute_special(Special::permute_bytes, Type::u32, {a, b, value(2)}) &
                     ~compute_special(Special::permute_bytes, Type::u32, {0, 0, value(2)}));
      default:
        break;
    }
    return is_float(step_.type) ? computed(all_) : of_integers();
  }

 private:
  [[nodiscard]] u64 value(size_t position) const {
    return frame_.read(step_.operands()[position], lane_);
  }
  [[nodiscard]] Unset moved(u64 bits) const {
    const auto either = static_cast<Origin>((in_[0].origin | in_[1].origin) & was_computed);
    return {bits & all_, static_cast<Origin>((origin_ & ~was_chosen) | either)};
  }
  [[nodiscard]] Unset computed(u64 bits) const {
    return {bits & all_, static_cast<Origin>((origin_ & source_bits) | was_computed)};
  }

  [[nodiscard]] Unset of_selection() const {
    if (in_[0].bits == 0) return in_[value(0) != 0 ? 1 : 2];
    const auto is_valid = [](Unset one) { return one.bits == 0 || (one.origin & was_chosen) != 0; };
    Unset result = computed((value(1) ^ value(2)) | in_[1].bits | in_[2].bits);
    if (is_valid(in_[1]) && is_valid(in_[2])) result.origin |= was_chosen;
    return result;
  }

  [[nodiscard]] Unset of_shift() const {
    if (in_[1].bits != 0) return computed(all_);
    const u64 amount = value(1);
    u64 bits = amount >= 64                 ? 0
               : step_.op == Op::shift_left ? in_[0].bits << amount
                                            : in_[0].bits >> amount;
    const bool has_unset_sign =
        step_.op == Op::shift_right && is_signed(step_.type) && in_[0].bits > all_ / 2;
    if (has_unset_sign) bits |= amount >= 64 ? all_ : ~(all_ >> amount);
    return step_.b.is_constant() && amount % 8 == 0 ? moved(bits) : computed(bits);
  }

  [[nodiscard]] Unset of_integers() const {
    const u64 either = in_[0].bits | in_[1].bits;
    const auto is_zero = [&](size_t at) { return in_[at].bits == 0 && value(at) == 0; };
    if (step_.op == Op::multiply && (is_zero(0) || is_zero(1))) return {};
    if (step_.op == Op::compare && step_.mode <= static_cast<u8>(Comparison::not_equal))
      return computed(((value(0) ^ value(1)) & ~either) != 0 ? 0 : 1);
    if (step_.op != Op::add && step_.op != Op::subtract && step_.op != Op::multiply &&
        step_.op != Op::index)
      return computed(all_);
    // A carry spoils only the bits above.
    Unset result = computed(either | (0 - either));
    if (step_.op != Op::multiply && step_.b.is_constant()) result.origin |= origin_ & was_chosen;
    if (step_.op == Op::index && step_.a.is_constant() && step_.immediate == 1)
      result.origin |= origin_ & was_chosen;
    return result;
  }

  const CallFrame& frame_;
  const Step& step_;
  u32 lane_;
  u64 all_;
  std::array<Unset, 4> in_ = {};
  Origin origin_ = 0;  ///< of the first operand that has one
};

[[gnu::noinline]] const Step* run_arithmetic_on_unset(Wave& wave, const Step& step, u64 lanes) {
  CallFrame& frame = *wave.frame;
  std::array<Unset, most_lanes> results;
  for_each_lane(lanes, [&](u32 lane) {
    results[lane] =
        step.op == Op::move ? frame.unset_at(step.a, lane) : UnsetResult(frame, step, lane).find();
  });
  frame.make_set(step.result, wave.active);
  for_each_lane(lanes, [&](u32 lane) { frame.make_unset(step.result, lane, results[lane]); });
  return step.run.of_any_lanes(wave, step);
}

}  // namespace

const Step* run_with_unset(Wave& wave, const Step& step) {
  CallFrame& frame = *wave.frame;
  u64 lanes = 0;
  for (const Slot operand : step.operands()) lanes |= frame.unset_lanes(operand);
  lanes &= wave.active;
  if (lanes != 0) {
    if (is_arithmetic(step.op)) return run_arithmetic_on_unset(wave, step, lanes);
    // Accesses, wave operations, calls and branches look for themselves.
    if (step.op > Op::wave && step.op < Op::call) {
      for (const Slot operand : step.operands())
        require_set(wave, step, operand, lanes,
                    step.op == Op::check_index ? Use::address : Use::argument);
    }
  }
  const u64 overwritten = step.kept_lanes != 0 || step.result_count > 1 ? wave.active : ~u64{0};
  for (const Slot result : step.results()) frame.make_set(result, overwritten);
  return step.run.of_any_lanes(wave, step);
}

void require_set(Wave& wave, const Step& step, Slot value, u64 lanes, Use use) {
  const u64 unset = wave.frame->unset_lanes(value) & lanes;
  if (unset == 0) return;
  const u32 lane = first_lane(unset);
  wave.core->detectors.on_unset_use(wave, lane, step.site, wave.frame->unset_at(value, lane).origin,
                                    use);
}

void branch_on_unset(Wave& wave, const Step& step) {
  if (step.choice == nullptr) return require_set(wave, step, step.a, wave.active, Use::branch);
  const u64 lanes = wave.frame->unset_lanes(step.a) & wave.active;
  const auto known = std::ranges::find_if(wave.choices, [&](const OpenChoice& open) {
    return open.effect == step.choice && open.frame == wave.frame;
  });
  if (known != wave.choices.end()) {
    known->lanes |= lanes;
    return;
  }
  const Origin origin = wave.frame->unset_at(step.a, first_lane(lanes)).origin;
  wave.choices.push_back(
      {step.choice, wave.frame, lanes, static_cast<Origin>(origin | was_computed)});
  wave.run_in(*wave.frame, wave.active);
}

void close_choices(Wave& wave, CallFrame& frame, const Step* at, u64 lanes) {
  for (OpenChoice& open : wave.choices) {
    if (open.effect->join != at || open.frame != &frame) continue;
    for (const Slot slot : open.effect->assigned) {
      for_each_lane(open.lanes & lanes, [&](u32 lane) {
        const Unset own = frame.unset_at(slot, lane);
        const bool is_valid = own.bits == 0 || (own.origin & was_chosen) != 0;
        const auto origin =
            static_cast<Origin>(is_valid ? open.origin | was_chosen : open.origin & ~was_chosen);
        frame.make_unset(slot, lane, {all_bits(slot.width()), origin});
      });
    }
    open.lanes &= ~lanes;
  }
  std::erase_if(wave.choices, [](const OpenChoice& open) { return open.lanes == 0; });
}

const Step* run_spoil(Wave& wave, const Step& step) {
  CallFrame& frame = *wave.frame;
  const u64 lanes = frame.flags(step.b) & wave.active & ~frame.unset_lanes(step.result);
  if (lanes != 0) {
    const auto cause = static_cast<Cause>(step.mode);
    const Origin origin =
        cause == Cause::private_variable
            ? static_cast<Origin>(cause)
            : static_cast<Origin>(wave.core->detectors.origin_for(cause, wave, step.site) |
                                  was_computed);
    for_each_lane(lanes, [&](u32 lane) {
      frame.make_unset(step.result, lane, {all_bits(step.result.width()), origin});
    });
  }
  static const std::array moves = {arithmetic_handler({.type = Type::flag}),
                                   arithmetic_handler({.type = Type::u32}),
                                   arithmetic_handler({.type = Type::u64})};
  return moves.at(static_cast<size_t>(step.result.width())).of_any_lanes(wave, step);
}

}  // namespace lockstep::checker
