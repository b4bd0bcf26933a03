#include "backends/hip/sim/race_detector.hpp"

#include "support/arithmetic.hpp"

namespace lockstep::sim {

void RaceDetector::reset(u64 shared_bytes) {
  // Old records stay: they belong to past epochs.
  ++epoch_;
  bytes_ = shared_bytes;
  cell_bytes_ = 4;
  if (cells_.size() < ceil_div(bytes_, 4)) cells_.resize(ceil_div(bytes_, 4));
}

void RaceDetector::track_single_bytes() {
  if (cells_.size() < bytes_) cells_.resize(bytes_);
  for (u64 byte = bytes_; byte-- > 1;) cells_[byte] = cells_[byte / 4];
  cell_bytes_ = 1;
}

bool RaceDetector::is_unordered(const Access& earlier, const Access& later) {
  return earlier.epoch == later.epoch && earlier.item != later.item &&
         (earlier.wave != later.wave || earlier.wave_epoch == later.wave_epoch);
}

void RaceDetector::remember(Witnesses& witnesses, const Access& access) {
  // A witness from another wave is the better one: __syncwarp cannot order it.
  const bool other_is_better =
      witnesses.other.epoch == access.epoch && witnesses.other.wave != access.wave;
  if (is_unordered(witnesses.latest, access) && !other_is_better) {
    witnesses.other = witnesses.latest;
  }
  witnesses.latest = access;
}

const RaceDetector::Access* RaceDetector::update(Cell& cell, const Access& access) {
  const auto conflict_in = [&](const Witnesses& witnesses) -> const Access* {
    if (is_unordered(witnesses.latest, access)) return &witnesses.latest;
    return is_unordered(witnesses.other, access) ? &witnesses.other : nullptr;
  };
  const Access* conflict = is_unordered(cell.write, access) ? &cell.write : nullptr;
  if (conflict == nullptr && access.writes) conflict = conflict_in(cell.reads);
  if (conflict == nullptr && !access.is_atomic) conflict = conflict_in(cell.atomics);
  if (conflict != nullptr) return conflict;

  if (access.is_atomic) {
    remember(cell.atomics, access);
  } else if (access.writes) {
    cell.write = access;
  } else {
    remember(cell.reads, access);
  }
  return nullptr;
}

std::optional<RaceDetector::Access> RaceDetector::record(u64 offset, u64 size, Access access) {
  if (cell_bytes_ == 4 && (offset | size) % 4 != 0) track_single_bytes();
  access.epoch = epoch_;
  const unsigned shift = cell_bytes_ == 4 ? 2 : 0;
  for (u64 cell = offset >> shift; cell < (offset + size) >> shift; ++cell) {
    if (const Access* conflict = update(cells_[cell], access)) return *conflict;
  }
  return std::nullopt;
}

}  // namespace lockstep::sim
