#include "backends/hip/sim/work_group.hpp"

#include <fmt/format.h>

#include <map>

#include "support/text.hpp"

namespace lockstep::sim {
namespace {

using State = WorkItem::State;

void set_coordinates(std::span<unsigned, 3> to, const Extent& extent) {
  to[0] = static_cast<unsigned>(extent.x);
  to[1] = static_cast<unsigned>(extent.y);
  to[2] = static_cast<unsigned>(extent.z);
}

Extent position_in(const Extent& extent, u64 index) {
  if (extent.total() == extent.x) return {index, 0, 0};
  return {index % extent.x, index / extent.x % extent.y, index / (extent.x * extent.y)};
}

bool is_same_site(LockstepSite a, LockstepSite b) {
  return a.line == b.line && (a.file == b.file || std::strcmp(a.file, b.file) == 0);
}

}  // namespace

std::string site_text(LockstepSite site) {
  return fmt::format("{}:{}", fs::path(site.file).filename().string(), site.line);
}

void WorkGroup::start(u64 number, const Launch& launch, u64 wave_width, u64 shared_bytes,
                      u8 poison) {
  number_ = number;
  size_ = unfinished_ = launch.group_size.total();
  at_barrier_ = votes_ = 0;
  while (items_.size() < size_) items_.push_back(std::make_unique<WorkItem>());

  Wave poisoned;
  std::memset(poisoned.arriving.values, poison, sizeof poisoned.arriving.values);
  waves_.assign(ceil_div(size_, wave_width), poisoned);
  saved_shared_.assign(shared_bytes, std::byte{poison});
  races_.reset(shared_bytes);

  LockstepPlace place{};
  set_coordinates(place.group, position_in(launch.groups, number));
  set_coordinates(place.group_size, launch.group_size);
  set_coordinates(place.groups, launch.groups);
  runnable_.clear();
  for (u64 index = 0; index < size_; ++index) {
    WorkItem& item = *items_[index];
    item.index = static_cast<u16>(index);
    item.wave = static_cast<u16>(index / wave_width);
    item.state = State::runnable;
    item.place = place;
    item.place.lane = waves_[item.wave].arriving.lanes++;
    set_coordinates(item.place.item, position_in(launch.group_size, index));
    runnable_.push_back(&item);
  }
}

void WorkGroup::abandon() {
  for (const auto& item : items_) item->fiber.abandon();
  unfinished_ = 0;
}

void WorkGroup::release(u64 first, u64 count) {
  const auto waiting = std::span(items_).subspan(first, count);
  for (const auto& item : waiting) {
    if (!is_same_site(item->site, waiting.front()->site)) report_divergence();
  }
  for (const auto& item : waiting) {
    item->state = State::runnable;
    runnable_.push_back(item.get());
  }
}

unsigned WorkGroup::barrier(WorkItem& item, LockstepSite site, bool vote) {
  item.state = State::at_barrier;
  item.site = site;
  votes_ += vote ? 1 : 0;
  if (++at_barrier_ == size_) {
    at_barrier_ = 0;
    final_votes_ = std::exchange(votes_, 0);
    races_.pass_barrier();
    release(0, size_);
  }
  item.fiber.suspend();
  return final_votes_;
}

const LockstepExchange& WorkGroup::exchange(WorkItem& item, LockstepSite site, u64 value,
                                            bool orders_memory) {
  Wave& wave = waves_[item.wave];
  item.state = State::at_wave_operation;
  item.site = site;
  wave.arriving.values[item.place.lane] = value;
  if (++wave.arrived == wave.arriving.lanes) {
    wave.arrived = 0;
    wave.complete = wave.arriving;
    wave.epoch += orders_memory ? 1 : 0;
    release(item.index - item.place.lane, wave.arriving.lanes);
  }
  item.fiber.suspend();
  return wave.complete;
}

void WorkGroup::yield(WorkItem& item) {
  runnable_.push_back(&item);
  item.fiber.suspend();
}

void WorkGroup::finish(WorkItem& item) {
  item.state = State::finished;
  --unfinished_;
}

WorkItem& WorkGroup::take_runnable(u64 choice) {
  if (runnable_.empty()) report_divergence();
  std::swap(runnable_[(choice >> 32U) * runnable_.size() >> 32U], runnable_.back());
  WorkItem& item = *runnable_.back();
  runnable_.pop_back();
  return item;
}

void WorkGroup::report_divergence() const {
  std::map<std::string, u64> counts;
  for (const auto& item : std::span(items_).first(size_)) {
    if (item->state == State::finished) {
      ++counts["returned"];
    } else if (item->state != State::runnable) {
      ++counts[fmt::format("wait at the {} at {}",
                           item->state == State::at_barrier ? "barrier" : "wave operation",
                           site_text(item->site))];
    }
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [what, count] : counts) parts.push_back(fmt::format("{} {}", count, what));
  throw Finding("divergence",
                fmt::format("of {} work-items in group {}, {}", size_, number_, join(parts, "; ")));
}

}  // namespace lockstep::sim
