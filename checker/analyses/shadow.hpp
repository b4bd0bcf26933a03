// What the race detector remembers of the accesses to one memory.
//
// Memory is cut into lines of 64 words, whose shadow is made on first touch. A line starts as a
// short list of runs, each of which stands for many lanes whose addresses advanced evenly. Once
// runs cannot decide an access, the line is expanded into a list of past accesses for each word.
#pragma once

#include <bitset>
#include <span>
#include <unordered_map>
#include <utility>

#include "checker/analyses/ordering.hpp"
#include "checker/engine/arena.hpp"

namespace lockstep::checker {

/// An earlier access to some bytes of a word. Those of one word form a list, newest first.
struct PastAccess {
  u32 group = 0;
  u32 tick = 0;
  u64 item : 10 = 0;
  u64 bytes : 4 = 0;  ///< a bit for each
  u64 writes : 1 = 0;
  u64 is_outdated : 1 = 0;  ///< it also read, or wrote a value that is no longer there
  u64 site : 20 = 0;
  u64 next : 28 = 0;

  [[nodiscard]] Stamp stamp() const { return {group, tick, static_cast<u32>(item)}; }
};

/// Plain accesses within one line: by consecutive work-items of one wave, or one after another by
/// the same work-item.
struct PastRun {
  /// Which work-item uses which bytes. It is one word, so that it is put together in a register.
  struct Shape {
    u64 first_item : 16;
    u64 is_serial : 16;  ///< all are the first item's
    u64 count : 8;
    u64 start : 8;
    u64 stride : 8;
    u64 bytes : 8;

    [[nodiscard]] bool has_one_item() const { return count == 1 || is_serial != 0; }
    bool operator==(const Shape&) const = default;
  };

  u64 words;     ///< a bit for each that it touches
  u64 outdated;  ///< a bit for each access
  Shape shape;
  u32 group;
  u32 tick;
  u32 next;
  u32 site : 31;
  bool writes : 1;
};

struct ShadowLine {
  static constexpr u64 bytes = 256;

  u32 runs;
  u32 words : 31;  ///< 0 until it is expanded
  u32 is_written : 1;
  /// For plain reads, for atomics and for polls: the words that have had only such accesses, by so
  /// many work-items that a further one would show no further race.
  std::array<u64, 3> saturated;
};

class Shadow {
 public:
  using Words = std::array<PastAccess, ShadowLine::bytes / 4>;
  /// Of one line, a bit for each byte.
  struct Usage {
    std::bitset<ShadowLine::bytes> read;
    std::bitset<ShadowLine::bytes> written;
    std::bitset<ShadowLine::bytes> atomic;
  };

  explicit Shadow(u64 most_bytes);

  ShadowLine& line_at(u64 position) {
    const u64 number = position / page_bytes;
    const Cached& cached = cached_for(number);
    Page& page = cached.number == number ? *cached.page : page_numbered(number);
    return page[position / ShadowLine::bytes % lines_in_page];
  }
  void clear();
  [[nodiscard]] u64 used_bytes() const;
  /// Whether a byte was used in both, and not only by reads or only by atomics.
  [[nodiscard]] bool conflicts_with(const Shadow& other, std::span<const Site> sites) const;

  /// 0 if there is no room.
  u32 take_entry() {
    return spare_ != 0 ? std::exchange(spare_, static_cast<u32>(entries[spare_].next))
                       : entries.take();
  }
  void give_back(u32 index) { entries[index].next = std::exchange(spare_, index) & index_mask; }

  static constexpr u32 index_mask = (1U << 28U) - 1;
  Arena<PastRun> runs;
  Arena<Words> words;         ///< the newest access to each word of a line
  Arena<PastAccess> entries;  ///< the older ones

 private:
  static constexpr u64 lines_in_page = 64;
  static constexpr u64 page_bytes = lines_in_page * ShadowLine::bytes;
  using Page = std::array<ShadowLine, lines_in_page>;
  struct Cached {
    u64 number = ~u64{0};
    Page* page = nullptr;
  };

  /// Allocations lie far apart, so their numbers are mixed in.
  Cached& cached_for(u64 number) {
    return cache_[(number + 977 * (number >> 22U)) & (cache_.size() - 1)];
  }
  Page& page_numbered(u64 number);
  [[nodiscard]] Usage usage_of(const ShadowLine& line, std::span<const Site> sites) const;

  Arena<Page> page_store_;
  std::unordered_map<u64, Page*> pages_;
  std::vector<Cached> cache_;  ///< its size is a power of two
  u32 spare_ = 0;
};

}  // namespace lockstep::checker
