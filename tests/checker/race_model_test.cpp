// The race detector against a plain model of its rules, on random programs. The model keeps every
// event, and draws happens-before as a graph. A program uses shared or global memory, whole words
// and parts of them, plain, volatile and atomic accesses, and each exemption of docs/checks.md.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "checker/analyses/races.hpp"
#include "support/random.hpp"

namespace lockstep::checker {
namespace {

/// Two groups, each with two lanes of one wave and one lane of another.
constexpr std::array<u32, 3> modelled_items = {0, 1, 32};
constexpr size_t modelled_threads = 6;

struct Event {
  enum Kind : u8 {
    read,
    first_guess,
    write,
    volatile_read,
    awaited_read,
    volatile_write,
    atomic_read,
    atomic_write,
    update,
    used_update,
    fence,
    barrier,
    wave_sync
  };

  Kind kind;
  size_t thread;
  Scope scope;
  u64 word = 0;
  u64 first_byte = 0;
  u64 bytes = 4;
  bool changes = true;  ///< a write stores another value than is there
  // Sets of earlier events, a bit for each.
  u64 follows_directly = 0;  ///< by program order and barriers alone
  u64 follows = 0;
  u64 reads_from = 0;

  [[nodiscard]] size_t group() const { return thread / modelled_items.size(); }
  [[nodiscard]] bool is_access() const { return kind < fence; }
  [[nodiscard]] bool is_atomic() const { return kind >= atomic_read && is_access(); }
  [[nodiscard]] bool signals() const { return kind >= volatile_read && is_access(); }
  [[nodiscard]] bool updates() const { return kind == update || kind == used_update; }
  [[nodiscard]] bool writes() const {
    return kind == write || kind == volatile_write || kind == atomic_write || updates();
  }
  [[nodiscard]] bool involves(size_t other) const {
    if (kind == barrier) return other / modelled_items.size() == group();
    if (kind == wave_sync)
      return other / modelled_items.size() == group() && other % modelled_items.size() < 2;
    return other == thread;
  }
};

Site site_of(Event::Kind kind, Scope scope) {
  constexpr std::array<unsigned, Event::fence> flags = {0,
                                                        Site::seeds_swap,
                                                        0,
                                                        Site::is_volatile,
                                                        Site::is_volatile | Site::is_awaited,
                                                        Site::is_volatile,
                                                        Site::is_atomic,
                                                        Site::is_atomic,
                                                        Site::is_atomic,
                                                        Site::is_atomic | Site::has_result};
  const Event event{kind, 0, scope};
  return {.flags = static_cast<u16>(flags.at(kind)),
          .operation = static_cast<u8>(event.updates()  ? Atomic::add
                                       : event.writes() ? Atomic::store
                                                        : Atomic::load),
          .scope = scope};
}

/// The worst first.
enum class Verdict : u8 { race, note, clean };

class PlainModel {
 public:
  explicit PlainModel(bool is_global) : is_global_(is_global) {}

  [[nodiscard]] Event placed(Event next) const {
    each(~u64{0}, [&](const Event& earlier, u64 bit) {
      for (size_t thread = 0; thread < modelled_threads; ++thread) {
        if (!earlier.involves(thread) || !next.involves(thread)) continue;
        next.follows_directly |= earlier.follows_directly | bit;
        next.follows |= earlier.follows | bit;
      }
      if (!earlier.writes() || !overlap(earlier, next)) return;
      if (!earlier.updates()) next.reads_from = 0;
      if (earlier.signals()) next.reads_from |= bit;
    });
    if (!next.signals() || (next.writes() && !next.updates())) next.reads_from = 0;
    if (next.kind == Event::fence) next.follows |= released_before(next, next.scope);
    return next;
  }

  /// The detector forgets enough to withhold two exemptions in rare programs, as races.hpp says.
  /// `is_strict` withholds them there too.
  [[nodiscard]] Verdict judge(const Event& next, bool is_strict = false) const {
    u64 ordered = next.follows;
    // After a released flag is seen, an atomic or volatile read needs no fence of its own.
    if (next.signals() && !next.writes())
      ordered |= released_before(next, Scope::device) | released_to(next, Scope::device);
    Verdict worst = Verdict::clean;
    each(~ordered, [&](const Event& earlier, u64 bit) {
      if (overlap(earlier, next) && (earlier.writes() || next.writes()))
        worst = std::min(worst, judge_pair(earlier, bit, next, is_strict));
    });
    return worst;
  }

  std::vector<Event> past;

 private:
  template <class Visit>
  void each(u64 chosen, const Visit& visit) const {
    for (size_t index = 0; index < past.size(); ++index) {
      if ((chosen >> index & 1U) != 0) visit(past[index], u64{1} << index);
    }
  }

  [[nodiscard]] bool overlap(const Event& a, const Event& b) const {
    return a.is_access() && b.is_access() && a.word == b.word &&
           (is_global_ || a.group() == b.group()) && a.first_byte < b.first_byte + b.bytes &&
           b.first_byte < a.first_byte + a.bytes;
  }

  static bool holds(Scope scope, const Event& a, const Event& b) {
    return scope == Scope::device || a.group() == b.group();
  }

  /// For two accesses that conflict, and that nothing orders.
  [[nodiscard]] Verdict judge_pair(const Event& earlier, u64 bit, const Event& next,
                                   bool is_strict) const {
    const auto either_way = [&](const auto& test) {
      return test(earlier, next) || test(next, earlier);
    };
    bool is_outdated = false;
    bool was_observed = false;
    each(~(2 * bit - 1), [&](const Event& since, u64 own_bit) {
      is_outdated |= overlap(since, earlier) && (is_strict || overlap(since, next)) &&
                     since.writes() && since.changes;
      if (!overlap(since, next) || !site_of(since.kind, since.scope).observes()) return;
      was_observed = (next.follows & own_bit) != 0 || (was_observed && !is_strict);
    });
    if (holds(std::min(earlier.scope, next.scope), earlier, next)) {
      const auto is_waited_for = [](const Event& a, const Event& b) {
        return a.kind == Event::awaited_read && b.signals();
      };
      if (earlier.is_atomic() && next.is_atomic()) return Verdict::clean;
      if (is_global_ && either_way(is_waited_for)) return Verdict::clean;
      if (is_global_ && was_observed && next.writes() && earlier.writes() && earlier.signals())
        return Verdict::clean;
      if (either_way([](const Event& a, const Event& b) {
            return a.kind == Event::first_guess && b.is_atomic();
          }))
        return Verdict::note;
    }
    const bool agree = earlier.writes() && next.writes() && !earlier.is_atomic() &&
                       !next.is_atomic() && !next.changes && !is_outdated;
    return agree ? Verdict::note : Verdict::race;
  }

  /// What came before each fence that precedes a write which `read` saw.
  [[nodiscard]] u64 released_to(const Event& read, Scope widest) const {
    u64 released = 0;
    each(read.reads_from, [&](const Event& write, u64 /*bit*/) {
      each(write.follows_directly, [&](const Event& fence, u64 /*bit*/) {
        if (fence.kind == Event::fence &&
            holds(std::min({fence.scope, write.scope, read.scope, widest}), write, read))
          released |= fence.follows;
      });
    });
    return released;
  }

  [[nodiscard]] u64 released_before(const Event& next, Scope widest) const {
    u64 released = 0;
    each(next.follows_directly,
         [&](const Event& read, u64 /*bit*/) { released |= released_to(read, widest); });
    return released;
  }

  bool is_global_;
};

Verdict detect(RaceFinder& finder, const Event& next, bool is_global, bool is_whole_wave) {
  const Actor actor{next.group(), modelled_items.at(next.thread % modelled_items.size())};
  constexpr unsigned both = orders_global | orders_shared;
  if (next.kind == Event::fence)
    finder.ordering().fence(actor, both, Site::acquires | Site::releases, next.scope);
  if (next.kind == Event::barrier) finder.barrier(actor.slot, both);
  if (next.kind == Event::wave_sync)
    finder.ordering().sync_wave(actor.slot, 0, is_whole_wave ? 0xffffffff : 3, both);
  Verdict worst = Verdict::clean;
  if (!next.is_access()) return worst;
  const u32 site = 2U * next.kind + (next.scope == Scope::device ? 1 : 0);
  const u32 lane = actor.item % 32;
  WaveAccess access{};
  access.slot = actor.slot;
  access.first_item = actor.item - lane;
  access.site = site;
  access.space = is_global ? Space::global : Space::shared;
  access.stride = access.bytes = static_cast<u32>(next.bytes);
  access.starts = access.lanes = lane_bit(lane);
  access.writing = next.writes() ? access.lanes : 0;
  access.changing = next.changes ? access.writing : 0;
  access.offsets.at(lane) = access.lowest = access.highest =
      static_cast<u32>(4 * next.word + next.first_byte);
  for (const auto& conflict : finder.record(access))
    worst = std::min(
        worst, conflict.kind == RaceFinder::Conflict::Kind::race ? Verdict::race : Verdict::note);
  return worst;
}

Event random_event(Random& random) {
  using enum Event::Kind;
  constexpr std::array kinds = {
      read,         read,           first_guess, write,        write,    write,       volatile_read,
      awaited_read, volatile_write, atomic_read, atomic_write, update,   used_update, fence,
      fence,        fence,          fence,       barrier,      wave_sync};
  Event next{kinds.at(random.below(kinds.size())), random.below(modelled_threads), Scope::device,
             random.below(2)};
  if ((next.is_atomic() || next.kind == fence) && random.below(4) == 0) next.scope = Scope::group;
  next.changes = next.is_atomic() || random.below(4) != 0;
  // Flags mostly have words of their own, so that programs get far.
  if (next.signals() != (random.below(8) == 0)) next.word += 2;
  // Word 0 is only used in parts, and never as a flag.
  if (next.word == 0 && next.signals()) next.word = 1;
  if (next.word == 0) {
    next.bytes = u64{1} << random.below(3);
    next.first_byte = random.below(4 / next.bytes) * next.bytes;
  }
  return next;
}

std::string listing_of(const std::vector<Event>& events) {
  constexpr std::array names = {"read",         "first_guess",    "write",       "volatile_read",
                                "awaited_read", "volatile_write", "atomic_read", "atomic_write",
                                "update",       "used_update",    "fence",       "barrier",
                                "wave_sync"};
  std::string text;
  for (const Event& event : events) {
    text += fmt::format("\nthread {}: {}{}", event.thread, names.at(event.kind),
                        event.scope == Scope::group ? " in the group" : "");
    if (event.is_access())
      text += fmt::format(" of word {}+{}:{}{}", event.word, event.first_byte, event.bytes,
                          event.changes ? "" : ", unchanged");
  }
  return text;
}

class RaceModel : public testing::TestWithParam<bool> {};

TEST_P(RaceModel, TheDetectorFindsTheFirstRaceOfEachRandomProgramAndNoOther) {
  const bool is_global = GetParam();
  std::vector<Site> sites;
  for (u8 kind = 0; kind < Event::fence; ++kind) {
    for (const Scope scope : {Scope::group, Scope::device})
      sites.push_back(site_of(static_cast<Event::Kind>(kind), scope));
  }
  RaceFinder finder(32, 1 << 20);
  std::map<Verdict, size_t> verdicts;
  size_t ordered_by_fences = 0;
  for (u64 seed = 0; seed < 6000; ++seed) {
    Random random(seed);
    PlainModel model(is_global);
    finder.begin_launch({sites, 16, true, true});
    for (size_t group = 0; group < 2; ++group) finder.begin_group(group, group, 33);
    for (Verdict verdict = Verdict::clean; model.past.size() < 64 && verdict != Verdict::race;) {
      const Event next = model.placed(random_event(random));
      if (model.judge(next) == Verdict::race && random.below(32) != 0) continue;
      verdict = model.judge(next);
      const Verdict found = detect(finder, next, is_global, random.below(2) == 0);
      // A note is given once, so the detector need not keep the accesses that would repeat it.
      const bool is_right =
          found >= model.judge(next, true) && (verdict != Verdict::race || found == Verdict::race);
      ASSERT_TRUE(is_right) << "seed " << seed << listing_of(model.past) << listing_of({next});
      Event unfenced = next;
      unfenced.follows = next.follows_directly;
      ordered_by_fences +=
          verdict != Verdict::race && model.judge(unfenced) == Verdict::race ? 1 : 0;
      ++verdicts[found];
      model.past.push_back(next);
    }
  }
  EXPECT_GT(verdicts[Verdict::race], 300U);
  EXPECT_GT(verdicts[Verdict::note], 300U);
  EXPECT_GT(ordered_by_fences, 50U);
}

/// An access by a wave of 32 lanes, mostly in runs, within the first 600 bytes.
WaveAccess random_wave_access(Random& random, Space space, const std::vector<Site>& sites) {
  WaveAccess access{};
  access.space = space;
  access.slot = random.below(2);
  access.first_item = 32 * static_cast<u32>(random.below(2));
  access.site = static_cast<u32>(random.below(sites.size()));
  access.bytes = 1U << random.below(4);
  access.stride = access.bytes * std::array{1U, 1U, 1U, 0U, 2U}.at(random.below(5));
  access.lanes = random.below(3) != 0 ? ~0U : (random.next() & random.next() & ~0U) | 1U;
  const bool is_scattered = random.below(6) == 0;
  const auto start = static_cast<u32>(8 * random.below(4) * random.below(4));
  access.starts = is_scattered ? access.lanes : access.lanes & ~(access.lanes << 1U);
  access.lowest = ~0U;
  for_each_lane(access.lanes, [&](u32 lane) {
    const auto offset = is_scattered ? access.bytes * static_cast<u32>(random.below(64))
                                     : start + lane * access.stride;
    access.offsets.at(lane) = offset;
    access.lowest = std::min(access.lowest, offset);
    access.highest = std::max(access.highest, offset);
  });
  access.writing = sites[access.site].operation == static_cast<u8>(Atomic::load) ? 0 : access.lanes;
  access.changing = random.below(4) != 0 ? access.writing : 0;
  return access;
}

/// The first lane of the access goes on through memory by itself, and may read before it writes.
std::vector<WaveAccess> as_serial_accesses(Random& random, WaveAccess access) {
  access.starts = access.lanes = lane_bit(static_cast<u32>(random.below(2)));
  access.stride = access.bytes;
  access.writing &= access.lanes;
  const bool reads_first = random.below(2) == 0;
  const u32 start = access.bytes * static_cast<u32>(random.below(40));
  std::vector<WaveAccess> all;
  for (u32 left = 1 + static_cast<u32>(random.below(30)), offset = start; left > 0;
       --left, offset += access.bytes) {
    access.offsets.fill(access.lowest = access.highest = offset);
    access.changing = random.below(4) != 0 ? access.writing : 0;
    WaveAccess read = access;
    read.writing = read.changing = read.site = 0;
    if (reads_first) all.push_back(read);
    all.push_back(access);
  }
  return all;
}

TEST_P(RaceModel, TheShortCutsChangeNoVerdict) {
  const Site read = site_of(Event::read, Scope::device);
  Site poll = read;
  poll.set(Site::is_atomic | Site::is_awaited | Site::has_result);
  const std::vector sites = {read,
                             poll,
                             read,
                             read,
                             read,
                             site_of(Event::write, Scope::device),
                             site_of(Event::update, Scope::device)};
  std::array finders = {RaceFinder(32, 1 << 24), RaceFinder(32, 1 << 24)};
  size_t races = 0;
  size_t clean = 0;
  for (u64 seed = 0; seed < 2250; ++seed) {
    Random random(seed);
    // A race ends a program, so most tries are dropped, and the others are run again from the
    // start.
    std::vector<std::function<bool(RaceFinder&)>> program;
    const auto has_race = [&](bool takes_short_cuts) {
      RaceFinder& finder = finders.at(takes_short_cuts ? 1 : 0);
      finder.begin_launch({sites, 640, false, seed % 2 == 0, false, takes_short_cuts});
      for (size_t group = 0; group < 2; ++group) finder.begin_group(group, group, 64);
      return std::ranges::any_of(program, [&](const auto& step) { return step(finder); });
    };
    for (int tries = 0; tries < 8; ++tries) {
      const WaveAccess access =
          random_wave_access(random, GetParam() ? Space::global : Space::shared, sites);
      const std::vector accesses = seed % 3 == 0 && random.below(4) != 0
                                       ? as_serial_accesses(random, access)
                                       : std::vector{access};
      const u64 before = random.below(6);
      program.emplace_back([=](RaceFinder& finder) {
        if (before == 0) finder.barrier(access.slot, orders_global | orders_shared);
        if (before == 1 && seed % 2 == 0)
          finder.ordering().sync_wave(access.slot, access.first_item / 32, ~0U, 3);
        return std::ranges::any_of(accesses, [&](const WaveAccess& one) {
          return std::ranges::count(finder.record(one), RaceFinder::Conflict::Kind::race,
                                    &RaceFinder::Conflict::kind) > 0;
        });
      });
      const bool is_racy = has_race(false);
      ASSERT_EQ(has_race(true), is_racy) << "seed " << seed << ", try " << tries;
      ++(is_racy ? races : clean);
      if (is_racy) program.pop_back();
    }
  }
  EXPECT_GT(races, 1000U);
  EXPECT_GT(clean, 1000U);
}

INSTANTIATE_TEST_SUITE_P(In, RaceModel, testing::Bool(), [](const auto& is_global) {
  return is_global.param ? "global" : "shared";
});

}  // namespace
}  // namespace lockstep::checker
