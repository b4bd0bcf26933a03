// The race detector against a plain model of its rules, on random programs. The model keeps every
// event, and draws happens-before as a graph.

#include <gtest/gtest.h>

#include "checker/analyses/races.hpp"
#include "support/random.hpp"

namespace lockstep::checker {
namespace {

/// Two groups, each with two lanes of one wave and one lane of another.
constexpr std::array<u32, 3> modelled_items = {0, 1, 32};
constexpr size_t modelled_threads = 6;

struct Happening {
  enum Kind : u8 { read, write, atomic_read, atomic_write, update, fence, barrier, wave_sync };

  Kind kind;
  size_t thread;
  u64 word;
  Scope scope;
  // Sets of earlier happenings, a bit for each.
  u64 follows_directly = 0;  ///< by program order and barriers alone
  u64 follows = 0;
  u64 reads_from = 0;

  [[nodiscard]] size_t group() const { return thread / modelled_items.size(); }
  [[nodiscard]] bool is_access() const { return kind <= update; }
  [[nodiscard]] bool is_atomic() const { return kind >= atomic_read && kind <= update; }
  [[nodiscard]] bool writes() const {
    return kind == write || kind == atomic_write || kind == update;
  }
  [[nodiscard]] bool involves(size_t other) const {
    if (kind == barrier) return other / modelled_items.size() == group();
    if (kind == wave_sync)
      return other / modelled_items.size() == group() && other % modelled_items.size() < 2;
    return other == thread;
  }
};

class PlainModel {
 public:
  [[nodiscard]] Happening placed(Happening next) const {
    each(~u64{0}, [&](const Happening& earlier, u64 bit) {
      for (size_t thread = 0; thread < modelled_threads; ++thread) {
        if (!earlier.involves(thread) || !next.involves(thread)) continue;
        next.follows_directly |= earlier.follows_directly | bit;
        next.follows |= earlier.follows | bit;
      }
      if (!earlier.writes() || earlier.word != next.word) return;
      if (earlier.kind != Happening::update) next.reads_from = 0;
      if (earlier.is_atomic()) next.reads_from |= bit;
    });
    if (next.kind != Happening::atomic_read && next.kind != Happening::update) next.reads_from = 0;
    if (next.kind == Happening::fence) next.follows |= released_before(next, next.scope);
    return next;
  }

  [[nodiscard]] bool races(const Happening& next) const {
    u64 ordered = next.follows;
    if (next.kind == Happening::atomic_read)
      ordered |= released_before(next, Scope::device) | released_to(next, Scope::device);
    bool has_race = false;
    each(~ordered, [&](const Happening& earlier, u64 /*bit*/) {
      const bool are_atomic = earlier.is_atomic() && next.is_atomic() &&
                              holds(std::min(earlier.scope, next.scope), earlier, next);
      has_race |= earlier.is_access() && next.is_access() && earlier.word == next.word &&
                  (earlier.writes() || next.writes()) && !are_atomic;
    });
    return has_race;
  }

  std::vector<Happening> past;

 private:
  template <class Visit>
  void each(u64 chosen, const Visit& visit) const {
    for (size_t index = 0; index < past.size(); ++index) {
      if ((chosen >> index & 1U) != 0) visit(past[index], u64{1} << index);
    }
  }

  static bool holds(Scope scope, const Happening& a, const Happening& b) {
    return scope == Scope::device || a.group() == b.group();
  }

  /// What came before each fence that precedes a write which `read` saw.
  [[nodiscard]] u64 released_to(const Happening& read, Scope widest) const {
    u64 released = 0;
    each(read.reads_from, [&](const Happening& write, u64 /*bit*/) {
      each(write.follows_directly, [&](const Happening& fence, u64 /*bit*/) {
        if (fence.kind == Happening::fence &&
            holds(std::min({fence.scope, write.scope, read.scope, widest}), write, read)) {
          released |= fence.follows;
        }
      });
    });
    return released;
  }

  [[nodiscard]] u64 released_before(const Happening& next, Scope widest) const {
    u64 released = 0;
    each(next.follows_directly,
         [&](const Happening& read, u64 /*bit*/) { released |= released_to(read, widest); });
    return released;
  }
};

std::vector<Site> sites_of_each_kind() {
  std::vector<Site> sites;
  for (const Atomic operation :
       {Atomic::load, Atomic::store, Atomic::load, Atomic::store, Atomic::add}) {
    const bool is_atomic = sites.size() >= size_t{2} * Happening::atomic_read;
    for (const Scope scope : {Scope::group, Scope::device}) {
      sites.push_back({.flags = is_atomic ? u16{Site::is_atomic} : u16{0},
                       .operation = static_cast<u8>(operation),
                       .scope = is_atomic ? scope : Scope::device});
    }
  }
  return sites;
}

bool finds_race(RaceFinder& finder, const Happening& next, bool is_whole_wave) {
  const Actor actor{next.group(), modelled_items.at(next.thread % modelled_items.size())};
  if (next.is_access()) {
    const u32 site = 2U * next.kind + (next.scope == Scope::device ? 1 : 0);
    return !finder.record({actor, site, 1, 4 * next.word, 4, next.writes(), next.writes()}).empty();
  }
  if (next.kind == Happening::fence)
    finder.ordering().fence(actor, orders_global, Site::acquires | Site::releases, next.scope);
  if (next.kind == Happening::barrier) finder.barrier(actor.slot, orders_global);
  if (next.kind == Happening::wave_sync)
    finder.ordering().sync_wave(actor.slot, 0, is_whole_wave ? 0xffffffff : 3, orders_global);
  return false;
}

TEST(RaceModel, TheDetectorFindsTheFirstRaceOfEachRandomProgramAndNoOther) {
  using enum Happening::Kind;
  constexpr std::array kinds = {read,   read,  write, write, atomic_read, atomic_write, update,
                                update, fence, fence, fence, barrier,     wave_sync};
  const std::vector<Site> sites = sites_of_each_kind();
  RaceFinder finder(32);
  size_t races = 0;
  size_t ordered_by_fences = 0;
  for (u64 seed = 0; seed < 2000; ++seed) {
    Random random(seed);
    PlainModel model;
    finder.begin_launch({sites, 2, 0, 16, 16, true});
    for (size_t group = 0; group < 2; ++group) finder.begin_group(group, group, 33);
    for (bool has_raced = false; model.past.size() < 64 && !has_raced;) {
      Happening next{kinds.at(random.below(kinds.size())), random.below(modelled_threads),
                     random.below(2), random.below(4) == 0 ? Scope::group : Scope::device};
      // Atomics mostly go to words of their own, so that programs get far.
      if (next.is_atomic() != (random.below(8) == 0)) next.word += 2;
      next = model.placed(next);
      has_raced = model.races(next);
      if (has_raced && random.below(32) != 0) {
        has_raced = false;
        continue;
      }
      ASSERT_EQ(finds_race(finder, next, random.below(2) == 0), has_raced)
          << "seed " << seed << ", step " << model.past.size();
      Happening unfenced = next;
      unfenced.follows = next.follows_directly;
      ordered_by_fences += !has_raced && model.races(unfenced) ? 1 : 0;
      races += has_raced ? 1 : 0;
      model.past.push_back(next);
    }
  }
  EXPECT_GT(races, 500U);
  EXPECT_GT(ordered_by_fences, 100U);
}

}  // namespace
}  // namespace lockstep::checker
