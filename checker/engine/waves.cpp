#include "checker/engine/waves.hpp"

#include <algorithm>

namespace lockstep::checker {
namespace {

constexpr u32 no_lane = 64;

bool has_lane(u64 lanes, u32 lane) { return lane < no_lane && (lanes >> lane & 1U) != 0; }

std::span<const u64> path_of(const WorkItem& item) {
  return std::span(item.path).first(item.path_base + item.sites[item.site].depth + 1);
}

/// The lane that a DPP control reads from, as AMD's manuals of its instruction sets give it.
u32 dpp_source(u32 control, u32 lane, u32 width) {
  const u32 row = lane & ~15U;
  const u32 column = lane & 15U;
  const u32 amount = control & 15U;
  if (control <= 0xff) return (lane & ~3U) | (control >> 2 * (lane & 3U) & 3U);
  switch (control & ~15U) {
    case 0x100:
      return column + amount < 16 ? lane + amount : no_lane;
    case 0x110:
      return column >= amount ? lane - amount : no_lane;
    case 0x120:
      return row | ((column - amount) & 15U);
    case 0x150:
      return row | amount;
    case 0x160:
      return lane ^ amount;
    default:
      break;
  }
  switch (control) {
    case 0x130:
      return lane + 1;
    case 0x134:
      return (lane + 1) % width;
    case 0x138:
      return lane - 1;
    case 0x13c:
      return (lane - 1) % width;
    case 0x140:
      return lane ^ 15U;
    case 0x141:
      return lane ^ 7U;
    case 0x142:
      return row - 1;
    default:
      return lane >= 32 ? 31 : no_lane;
  }
}

u32 swizzle_source(u32 pattern, u32 lane) {
  if (pattern >= 0x8000) return (lane & ~3U) | (pattern >> 2 * (lane & 3U) & 3U);
  return (lane & 32U) | ((((lane & pattern) | pattern >> 5U) ^ pattern >> 10U) & 31U);
}

/// One operation by one set of lanes.
class Meeting {
 public:
  Meeting(WorkGroup& group, u32 wave, u64 lanes, Detectors& detectors)
      : group_(group), wave_(wave), lanes_(lanes), detectors_(detectors) {}

  void hold() {
    const WorkItem& first = at(static_cast<u32>(std::countr_zero(lanes_)));
    const auto operation = static_cast<WaveOperation>(first.sites[first.site].operation);
    if (operation == WaveOperation::sync) {
      detectors_.on_wave_sync(group_, wave_, lanes_, static_cast<unsigned>(first.offer.operand));
    } else if (operation == WaveOperation::ballot || operation == WaveOperation::match) {
      vote(operation == WaveOperation::match);
    } else if (operation == WaveOperation::push) {
      push();
    } else {
      for_each_lane(lanes_, [&](u32 lane) { pull(operation, at(lane)); });
    }
    group_.waves[wave_].at_operation &= ~lanes_;
    for_each_lane(lanes_, [&](u32 lane) { group_.wake(at(lane)); });
  }

 private:
  [[nodiscard]] WorkItem& at(u32 lane) const { return group_.lane(wave_, lane); }

  static void answer(WorkItem& item, u64 bits, Taint taint = 0) {
    item.answer = bits;
    item.taint = taint;
  }

  template <class Test>
  [[nodiscard]] u64 lanes_where(const Test& test) const {
    u64 lanes = 0;
    for_each_lane(lanes_, [&](u32 lane) { lanes |= u64{test(at(lane).offer.bits)} << lane; });
    return lanes;
  }

  void vote(bool is_match) {
    Taint taint = 0;
    for_each_lane(lanes_, [&](u32 lane) { taint = std::max(taint, at(lane).offer.taint); });
    const u64 true_lanes = lanes_where([](u64 bits) { return bits != 0; });
    for_each_lane(lanes_, [&](u32 lane) {
      const auto is_same = [own = at(lane).offer.bits](u64 bits) { return bits == own; };
      answer(at(lane), is_match ? lanes_where(is_same) : true_lanes, taint);
    });
  }

  void push() {
    for_each_lane(lanes_, [&](u32 lane) { answer(at(lane), 0); });
    for_each_lane(lanes_, [&](u32 lane) {
      const Offer& offer = at(lane).offer;
      const auto to = static_cast<u32>(offer.operand % group_.wave_width);
      if (has_lane(lanes_, to)) answer(at(to), offer.bits, offer.taint);
    });
  }

  [[nodiscard]] u32 source_for(WaveOperation operation, const WorkItem& item) const {
    const u64 operand = item.offer.operand;
    const u32 lane = item.lane;
    const auto chosen_column = [&] { return static_cast<u32>(operand >> 4 * (lane & 15U) & 15U); };
    switch (operation) {
      case WaveOperation::first_lane:
        return static_cast<u32>(std::countr_zero(lanes_));
      case WaveOperation::swizzle:
        return swizzle_source(static_cast<u32>(operand), lane);
      case WaveOperation::dpp:
        return dpp_source(operand & 0xffffU, lane, group_.wave_width);
      case WaveOperation::own_row:
        return (lane & ~15U) | chosen_column();
      case WaveOperation::other_row:
        return ((lane & ~15U) ^ 16U) | chosen_column();
      default:
        return static_cast<u32>(operand & (group_.wave_width - 1));
    }
  }

  void pull(WaveOperation operation, WorkItem& item) {
    const Offer& offer = item.offer;
    const bool is_dpp = operation == WaveOperation::dpp;
    if (is_dpp && (offer.operand >> (16 + item.lane / 16) &
                   offer.operand >> (20 + item.lane / 4 % 4) & 1U) == 0) {
      return answer(item, offer.mask_or_fallback);
    }
    const u32 source = source_for(operation, item);
    if (has_lane(lanes_, source))
      return answer(item, at(source).offer.bits, at(source).offer.taint);
    if (operation >= WaveOperation::dpp)
      return answer(item, is_dpp && offer.operand >> 24U != 0 ? 0 : offer.mask_or_fallback);
    if (item.sites[item.site].has(Site::in_library)) return answer(item, 0);
    answer(item, u64{0x0101010101010101} * group_.poison, detectors_.on_idle_lane(item, source));
  }

  WorkGroup& group_;
  u32 wave_;
  u64 lanes_;
  Detectors& detectors_;
};

/// The waiting lanes that `leader` would act with, or 0 if its mask names one that is missing.
u64 active_lanes_with(const WorkGroup& group, u32 wave, const WorkItem& leader) {
  const Site& site = leader.sites[leader.site];
  const u64 named = leader.offer.mask_or_fallback & group.waves[wave].living;
  const auto is_sync = [](const Site& other) {
    return other.has(Site::has_mask) && other.operation == static_cast<u8>(WaveOperation::sync);
  };
  u64 active_lanes = 0;
  for_each_lane(group.waves[wave].at_operation, [&](u32 lane) {
    const WorkItem& other = group.lane(wave, lane);
    // Each arm of a branch may have a __syncwarp of its own.
    const bool is_here =
        other.site == leader.site || (is_sync(site) && is_sync(other.sites[other.site]));
    const bool joins =
        site.has(Site::has_mask)
            ? is_here && (other.offer.mask_or_fallback & group.waves[wave].living) == named
            : is_here && std::ranges::equal(path_of(other), path_of(leader));
    active_lanes |= u64{joins} << lane;
  });
  return !site.has(Site::has_mask) || active_lanes == named ? active_lanes : 0;
}

}  // namespace

bool let_lanes_meet(WorkGroup& group, u32 wave, Detectors& detectors) {
  const u64 waiting = group.waves[wave].at_operation;
  for (u64 untried = waiting; untried != 0;) {
    const WorkItem* leader = &group.lane(wave, static_cast<u32>(std::countr_zero(untried)));
    for_each_lane(untried, [&](u32 lane) {
      const WorkItem& other = group.lane(wave, lane);
      if (std::ranges::lexicographical_compare(path_of(other), path_of(*leader))) leader = &other;
    });
    // Only an operation that names its lanes may overtake another.
    const bool may_go = untried == waiting || leader->sites[leader->site].has(Site::has_mask);
    if (const u64 active_lanes = may_go ? active_lanes_with(group, wave, *leader) : 0) {
      Meeting(group, wave, active_lanes, detectors).hold();
      return true;
    }
    untried &= ~(u64{1} << leader->lane);
  }
  return false;
}

}  // namespace lockstep::checker
