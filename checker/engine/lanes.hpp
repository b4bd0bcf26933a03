// Sets of lanes, a bit for each, and loops over them.
#pragma once

#include <array>
#include <bit>

#include "checker/program/addresses.hpp"

namespace lockstep::checker {

inline constexpr u32 most_lanes = 64;
/// Vector loops take this many lanes at a time.
inline constexpr u32 half_wave = 32;

constexpr u64 lane_bit(u32 lane) { return u64{1} << lane; }
constexpr bool has_lane(u64 lanes, u32 lane) {
  return lane < most_lanes && (lanes >> lane & 1U) != 0;
}
constexpr u32 first_lane(u64 lanes) { return static_cast<u32>(std::countr_zero(lanes)); }
/// std::has_single_bit counts the bits, which without POPCNT is a call.
constexpr bool is_one_lane(u64 lanes) { return (lanes ^ (lanes - 1)) > lanes - 1; }
constexpr u32 count_lanes(u64 lanes) { return static_cast<u32>(std::popcount(lanes)); }
constexpr u64 low_ones(u64 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

template <class Visit>
void for_each_lane(u64 lanes, const Visit& visit) {
  if (lanes == 0) return;
  // A range is the usual case, and its loop is quicker.
  if ((((lanes | (lanes - 1)) + 1) & lanes) == 0) {
    const auto end = static_cast<u32>(std::bit_width(lanes));
    for (u32 lane = first_lane(lanes); lane < end; ++lane) visit(lane);
    return;
  }
  for (; lanes != 0; lanes &= lanes - 1) visit(first_lane(lanes));
}

/// From lane `start` upwards, and then the lower ones.
template <class Visit>
void for_each_lane_from(u32 start, u64 lanes, const Visit& visit) {
  for (u64 left = std::rotr(lanes, static_cast<int>(start)); left != 0; left &= left - 1)
    visit((first_lane(left) + start) % most_lanes);
}

/// Calls `visit` with the first lane and the length of each run. A run begins at one of `starts`,
/// and ends before the next or before a lane that is not among `lanes`.
template <class Visit>
void for_each_run(u64 lanes, u64 starts, const Visit& visit) {
  for (u64 left = starts; left != 0; left &= left - 1) {
    const u32 first = first_lane(left);
    visit(first, 1 + static_cast<u32>(std::countr_one((lanes & ~starts) >> first >> 1U)));
  }
}

/// Calls `visit` with the first lane of each half of the wave that has one of `lanes`.
template <class Visit>
void for_each_half(u64 lanes, const Visit& visit) {
  const size_t end = lanes >> half_wave != 0 ? most_lanes : half_wave;
  for (size_t first = static_cast<u32>(lanes) != 0 ? 0 : half_wave; first < end; first += half_wave)
    visit(first);
}

/// A table, since compilers vectorise a loop that reads it better than one that shifts.
inline constexpr auto bit_of_lane = [] {
  std::array<u32, half_wave> bits{};
  for (u32 lane = 0; lane < half_wave; ++lane) bits.at(lane) = 1U << lane;
  return bits;
}();

}  // namespace lockstep::checker
