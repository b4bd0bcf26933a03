#pragma once

#include <memory>
#include <utility>

#include "checker/analyses/ordering.hpp"

namespace lockstep::checker {

/// An earlier access to some bytes of a word. Those of one word form a list, newest first.
struct PastAccess {
  u32 group = 0;
  u32 tick = 0;
  u64 item : 10 = 0;
  u64 bytes : 4 = 0;  ///< a bit for each
  u64 writes : 1 = 0;
  u64 is_outdated : 1 = 0;  ///< a write whose value is no longer there
  u64 site : 20 = 0;
  u64 next : 28 = 0;

  [[nodiscard]] Stamp stamp() const { return {group, tick, static_cast<u32>(item)}; }
};

/// The past accesses of one memory: the newest of each word, and a pool for the older ones. It is
/// never cleared, since a past access's stamp shows when it no longer counts.
class Shadow {
 public:
  /// Empties the pool.
  void prepare(u64 bytes, u64 pool_bytes);
  void empty_pool() {
    used_ = 1;
    free_ = 0;
  }

  PastAccess& newest(u64 word) { return words_.get()[word]; }
  PastAccess& pooled(u64 index) { return pool_.get()[index]; }
  /// 0 if the pool is spent.
  u32 take() {
    if (free_ != 0) return std::exchange(free_, static_cast<u32>(pooled(free_).next));
    return used_ < pool_limit_ ? used_++ : 0;
  }
  void give_back(u32 index) { pooled(index).next = std::exchange(free_, index) & index_mask; }

  static constexpr u32 index_mask = (1U << 28U) - 1;

 private:
  std::shared_ptr<PastAccess> words_;
  std::shared_ptr<PastAccess> pool_;
  u64 word_capacity_ = 0;
  u64 pool_capacity_ = 0;
  u64 pool_limit_ = 0;
  u32 used_ = 1;
  u32 free_ = 0;
};

}  // namespace lockstep::checker
