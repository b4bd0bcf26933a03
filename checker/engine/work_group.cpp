#include "checker/engine/work_group.hpp"

namespace lockstep::checker {

void WorkGroup::start(u64 group_number, const Job& job, u32 width, u64 shared_bytes, u8 fill) {
  number = group_number;
  wave_width = width;
  poison = fill;
  size_ = unfinished = job.shape.group_size.total();
  at_barrier = 0;
  while (items_.size() < size_) items_.push_back(std::make_unique<WorkItem>());
  waves.assign(ceil_div(size_, width), {});
  shared.assign(shared_bytes, std::byte{poison});
  shared_taints.assign(shared_bytes, unset_shared);
  runnable.clear();
  const auto group_id = position_in(job.shape.groups, number);
  const int wave_shift = std::countr_zero(width);
  for (u32 index = 0; index < size_; ++index) {
    WorkItem& item = *items_[index];
    item.item_id = position_in(job.shape.group_size, index);
    item.group_id = group_id;
    item.lane = index & (width - 1);
    item.stack_begin = item.fiber.stack_begin();
    item.group = this;
    item.sites = job.module.sites.data();
    item.index = static_cast<u16>(index);
    item.wave = static_cast<u16>(index >> wave_shift);
    item.site = 0;
    item.path_base = 0;
    if (item.path.size() <= job.module.deepest_loop) item.path.resize(job.module.deepest_loop + 1);
    item.last_polled = 0;
    item.delayed = {};
    item.printed.clear();
    Wave& wave = waves[item.wave];
    wave.living = wave.existing |= u64{1} << item.lane;
    wake(item);
  }
}

void WorkGroup::abandon() {
  for (const auto& item : items_) item->fiber.abandon();
  unfinished = 0;
}

}  // namespace lockstep::checker
