#pragma once

#include <bit>
#include <memory>
#include <span>

#include "checker/engine/job.hpp"
#include "checker/engine/work_item.hpp"

namespace lockstep::checker {

/// The taint of shared memory that nothing has written. A read turns it into an origin.
inline constexpr Taint unset_shared = 3;

/// Sets of lanes, a bit for each.
struct Wave {
  u64 existing = 0;
  u64 living = 0;
  u64 at_barrier = 0;
  u64 at_operation = 0;

  [[nodiscard]] bool is_blocked() const { return (at_barrier | at_operation) == living; }
};

/// Calls `visit` with each lane of a set.
template <class Visit>
void for_each_lane(u64 lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<u32>(std::countr_zero(lanes)));
}

inline std::array<u32, 3> position_in(const Extent& extent, u64 index) {
  if (extent.y == 1 && extent.z == 1) return {static_cast<u32>(index), 0, 0};
  return {static_cast<u32>(index % extent.x), static_cast<u32>(index / extent.x % extent.y),
          static_cast<u32>(index / (extent.x * extent.y))};
}

/// One resident group: its work-items and its shared memory.
class WorkGroup {
 public:
  explicit WorkGroup(size_t own_slot) : slot(own_slot) {}

  void start(u64 group_number, const Job& job, u32 width, u64 shared_bytes, u8 fill);
  /// Unwinds every work-item, after a finding.
  void abandon();

  [[nodiscard]] std::span<const std::unique_ptr<WorkItem>> items() const {
    return std::span(items_).first(size_);
  }
  [[nodiscard]] WorkItem& lane(u32 wave, u32 index) const {
    return *items_[wave * wave_width + index];
  }
  void wake(WorkItem& item) {
    item.state = WorkItem::State::runnable;
    runnable.push_back(&item);
  }
  /// Removes one runnable work-item, chosen by the random `choice`.
  WorkItem& take_runnable(u64 choice) {
    std::swap(runnable[(choice >> 32U) * runnable.size() >> 32U], runnable.back());
    WorkItem& item = *runnable.back();
    runnable.pop_back();
    return item;
  }

  const size_t slot;  ///< among the resident groups
  u64 number = 0;
  u32 wave_width = 0;
  u8 poison = 0;
  u64 unfinished = 0;
  u64 at_barrier = 0;
  unsigned barrier_spaces = 0;
  std::vector<WorkItem*> runnable;
  std::vector<Wave> waves;
  std::vector<std::byte> shared;
  std::vector<u8> shared_taints;

 private:
  std::vector<std::unique_ptr<WorkItem>> items_;
  u64 size_ = 0;
};

}  // namespace lockstep::checker
