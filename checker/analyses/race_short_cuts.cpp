// The race detector's short cuts: the log, runs, and saturation. races.hpp describes them.

#include <algorithm>

#include "checker/analyses/races.hpp"

namespace lockstep::checker {
namespace {

constexpr auto in_shared = static_cast<size_t>(Space::shared);

/// The words of a line from the one that holds byte `begin` to the one before byte `end`.
u64 words_between(u64 begin, u64 end) { return low_ones((end + 3) / 4) & ~low_ones(begin / 4); }

u64 words_of(PastRun::Shape shape) {
  const u64 last = shape.start + u64{shape.stride} * (shape.count - 1U);
  if (shape.stride <= std::max<u64>(shape.bytes, 4))
    return words_between(shape.start, last + shape.bytes);
  u64 words = 0;
  for (u64 at = shape.start; at <= last; at += shape.stride)
    words |= words_between(at, at + shape.bytes);
  return words;
}

/// Those of its words of which it has every byte.
u64 whole_words_of(PastRun::Shape shape, u64 words) {
  if ((shape.start | shape.stride | shape.bytes) % 4 == 0) return words;
  if (shape.stride != shape.bytes) return 0;
  return low_ones((shape.start + u64{shape.stride} * shape.count) / 4) &
         ~low_ones((shape.start + 3U) / 4);
}

/// Whether a lone access comes right after those of a serial run.
bool continues(PastRun::Shape next, PastRun::Shape past) {
  return next.bytes == past.bytes && past.count < most_lanes &&
         next.start == past.start + past.bytes * past.count;
}

void lengthen(PastRun& past, u64 words) {
  past.words |= words;
  past.outdated &= low_ones(past.shape.count);
  past.shape.is_serial = 1;
  ++past.shape.count;
}

bool is_relaxed_for_device(const Site& site) {
  return site.has(Site::is_atomic) && !site.has(Site::acquires | Site::releases) &&
         site.scope == Scope::device;
}

}  // namespace

RaceFinder::Kind RaceFinder::kind_of(const Site& site, bool writes, size_t space) const {
  if (!site.signals()) return writes || site.has(Site::seeds_swap) ? other_kind : plain_read;
  if (space != in_shared && !writes && site.has(Site::is_awaited) && is_relaxed_for_device(site))
    return poll;
  const bool reaches_all = space == in_shared ? site.scope >= Scope::group
                                              : site.scope == Scope::device && !site.observes();
  return site.has(Site::is_atomic) && !site.has(Site::acquires | Site::releases) && reaches_all
             ? relaxed_atomic
             : other_kind;
}

void RaceFinder::forget_shared(size_t slot) {
  SharedMemory& memory = shared_[slot];
  if (memory.zones_used == std::array<u64, 4>{}) return;
  if (std::exchange(memory.has_shadow, false)) memory.shadow.clear();
  memory.zones_used = {};
  memory.zones_logged = 0;
  memory.log.clear();
}

std::span<const RaceFinder::Conflict> RaceFinder::record(const WaveAccess& access) {
  conflicts_.clear();
  const auto space = static_cast<size_t>(access.space);
  if (space != in_shared ||
      !defer(access, kind_of(launch_.sites[access.site], access.writing != 0, space)))
    record_now(access, ordering_.now({access.slot, 0}).tick, false);
  return conflicts_;
}

/// Logs the access if it can have no conflict yet. Otherwise it records those that it may conflict
/// with, and returns false.
bool RaceFinder::defer(const WaveAccess& access, Kind kind) {
  SharedMemory& memory = shared_[access.slot];
  const u64 zones =
      low_ones(((access.position + access.highest + access.bytes - 1) >> zone_shift_) + 1) &
      ~low_ones((access.position + access.lowest) >> zone_shift_);
  if (!launch_.takes_short_cuts ||
      (kind == relaxed_atomic && ordering_.may_pass_clocks(access.slot)))
    kind = other_kind;
  memory.zones_used[kind] |= zones;
  const u64 foreign = memory.zones_used[other_kind] |
                      memory.zones_used[kind == plain_read ? relaxed_atomic : plain_read];
  constexpr size_t longest_log = 2048;
  if ((zones & foreign) != 0) {
    if ((zones & memory.zones_logged) != 0) replay_log(memory, zones);
    return false;
  }
  if (memory.log.size() == longest_log) replay_log(memory, ~u64{0});
  memory.log.emplace_back(access, zones, ordering_.now({access.slot, 0}).tick);
  memory.zones_logged |= zones;
  return true;
}

void RaceFinder::replay_log(SharedMemory& memory, u64 zones) {
  memory.zones_logged = 0;
  std::erase_if(memory.log, [&](const Logged& logged) {
    const bool is_due = (logged.zones & zones) != 0;
    if (is_due) record_now(logged.access, logged.tick, true);
    memory.zones_logged |= is_due ? 0 : logged.zones;
    return is_due;
  });
}

void RaceFinder::record_now(const WaveAccess& access, u32 tick, bool is_replayed) {
  const auto space = static_cast<size_t>(access.space);
  const Site& site = launch_.sites[access.site];
  if (space == in_shared) shared_[access.slot].has_shadow = true;
  Event event{space == in_shared ? shared_[access.slot].shadow : global_,
              site,
              access.slot,
              space,
              kind_of(site, access.writing != 0, space),
              is_replayed,
              {ordering_.now({access.slot, 0}).group, tick}};
  event.now.site = access.site & 0xfffffU;
  const bool may_be_runs =
      launch_.takes_short_cuts && !site.signals() && access.bytes < ShadowLine::bytes;
  const bool lanes_overlap = access.stride < access.bytes && access.writing != 0;
  if (may_be_runs && !lanes_overlap && access.stride < ShadowLine::bytes &&
      4 * count_lanes(access.starts) <= count_lanes(access.lanes)) {
    for_each_run(access.lanes, access.starts,
                 [&](u32 first, u32 count) { record_run(access, event, first, count); });
    return;
  }
  constexpr u64 cached_bytes = 256 << 10;
  if (event.shadow.used_bytes() > cached_bytes &&
      access.highest - access.lowest > ShadowLine::bytes)
    prefetch(access, event.shadow);
  for_each_lane_from(access.first_in_order, access.lanes, [&](u32 lane) {
    const u64 position = access.position + access.offsets[lane];
    const u64 start = position % ShadowLine::bytes;
    if (start + access.bytes <= ShadowLine::bytes) {
      ShadowLine& line = event.shadow.line_at(position);
      if (event.kind != other_kind &&
          (words_between(start, start + access.bytes) & ~line.saturated[event.kind]) == 0)
        return;
      if (may_be_runs && line.words == 0 && add_run(access, event, line, lane, 1)) return;
    }
    event.lane = lane;
    record_lane(access, event);
  });
}

/// Each lane of a scattered access would miss the cache twice, one after another.
void RaceFinder::prefetch(const WaveAccess& access, Shadow& shadow) {
  std::array<const ShadowLine*, most_lanes> lines;
  for_each_lane(access.lanes, [&](u32 lane) {
    __builtin_prefetch(lines[lane] = &shadow.line_at(access.position + access.offsets[lane]));
  });
  // GCC drops a lambda that only prefetches.
  for (u64 left = access.lanes; left != 0; left &= left - 1) {
    const ShadowLine& line = *lines[first_lane(left)];
    const u64 word = (access.position + access.offsets[first_lane(left)]) % ShadowLine::bytes / 4;
    if (line.words != 0) __builtin_prefetch(&shadow.words[line.words][word]);
    if (line.runs != 0) __builtin_prefetch(&shadow.runs[line.runs]);
  }
}

/// Cuts the run where it passes from one line to the next.
void RaceFinder::record_run(const WaveAccess& access, Event& event, u32 first, u32 count) {
  while (count > 0) {
    const u64 position = access.position + access.offsets[first];
    const auto end = static_cast<u32>(position % ShadowLine::bytes + access.bytes);
    const bool fits = end <= ShadowLine::bytes;
    const u64 room = ShadowLine::bytes - end;
    const u32 here = !fits ? 1
                     : u64{access.stride} * (count - 1) <= room
                         ? count
                         : static_cast<u32>(room) / access.stride + 1;
    if (!fits || !add_run(access, event, event.shadow.line_at(position), first, here)) {
      // Of lanes that read one word, and that nothing tells apart, two stand for all.
      const bool two_will_do = access.stride == 0 && may_saturate_ && !launch_.syncs_waves;
      for (event.lane = first; event.lane < first + (two_will_do ? std::min(here, 2U) : here);
           ++event.lane)
        record_lane(access, event);
    }
    first += here;
    count -= here;
  }
}

/// Returns false unless it is plain that the run conflicts with nothing, and there is room for it.
bool RaceFinder::add_run(const WaveAccess& access, const Event& event, ShadowLine& line, u32 first,
                         u32 count) {
  const PastRun::Shape shape{static_cast<u16>(access.first_item + first),
                             0,
                             static_cast<u8>(count),
                             static_cast<u8>(access.position + access.offsets[first]),
                             static_cast<u8>(count > 1 ? access.stride : access.bytes),
                             static_cast<u8>(access.bytes)};
  const u64 words = words_of(shape);
  const u32 site = access.site;
  const bool writes = access.writing != 0;
  if (event.kind == plain_read && (words & ~line.saturated[plain_read]) == 0) return true;
  if (line.words != 0) return false;
  PastRun* twin = nullptr;
  u64 read_by_others = 0;
  u64 spoken_for = 0;
  PastRun* continued = nullptr;
  u32 length = 0;
  u32 own_length = 0;
  for (u32 index = line.runs; index != 0; index = event.shadow.runs[index].next, ++length) {
    PastRun& past = event.shadow.runs[index];
    const bool is_same_item = count == 1 && past.shape.has_one_item() &&
                              past.group == event.now.group &&
                              past.shape.first_item == shape.first_item;
    own_length += is_same_item ? 1 : 0;
    if (is_same_item && past.site == site && past.tick == event.now.tick && past.writes == writes &&
        continues(shape, past.shape))
      continued = &past;
    if ((past.words & words) == 0) continue;
    const bool is_own = past.group == event.now.group && past.shape == shape;
    const bool is_alike = past.writes == writes && are_alike(past.site, site);
    const bool is_read_for_it =
        writes && !past.writes && stands_for_read(event.site, launch_.sites[past.site]);
    if (is_own && (is_alike || is_read_for_it) && (!writes || past.tick == event.now.tick))
      twin = &past;
    if (!past.writes && !writes) {
      if (!is_alike) spoken_for |= past.words;
      if (past.group != event.now.group) read_by_others |= whole_words_of(past.shape, past.words);
      continue;
    }
    spoken_for |= past.words;
    // Only a write of the same shape can say which of a past write's values are gone.
    const bool is_ordered =
        !(past.writes && writes) &&
        (is_same_item || ordering_.is_before_whole_wave(
                             {past.group, past.tick, static_cast<u32>(past.shape.first_item)},
                             {event.slot, static_cast<u32>(shape.first_item)}, event.space));
    if (!is_own && !is_ordered) return false;
  }
  // Scattered accesses would fill the list, and then have the line expanded anyway.
  const u32 longest = count > 1 ? 24 : own_length == length ? 4 : 2;
  if (twin != nullptr && twin->writes) continued = nullptr;
  u32 index = 0;
  if (twin == nullptr && continued == nullptr &&
      (length >= longest || (index = event.shadow.runs.take()) == 0))
    return false;
  for (u32 at = writes && spoken_for != 0 ? line.runs : 0; at != 0;
       at = event.shadow.runs[at].next) {
    PastRun& past = event.shadow.runs[at];
    if (past.writes && (past.words & words) != 0) past.outdated |= access.changing >> first;
  }
  if (continued != nullptr) {
    lengthen(*continued, words);
  } else if (twin != nullptr) {
    twin->tick = std::max(twin->tick, event.now.tick);
    twin->site = site & 0xfffffU;
    if (twin->writes != writes) twin->outdated = ~u64{0};
    twin->writes = writes;
  } else {
    event.shadow.runs[index] = {words,          0,         shape,           event.now.group,
                                event.now.tick, line.runs, site & 0xfffffU, writes};
    line.runs = index;
  }
  if (writes) line.is_written = 1;
  if (may_saturate_ && event.kind == plain_read && read_by_others != 0)
    line.saturated[plain_read] |= read_by_others & whole_words_of(shape, words) & ~spoken_for;
  return true;
}

Shadow::Words* RaceFinder::expand(const Event& event, ShadowLine& line) {
  Shadow& shadow = event.shadow;
  const u32 index = shadow.words.take();
  has_forgotten_ |= index == 0;
  if (index == 0) return nullptr;
  line.words = index & 0x7fffffffU;
  Shadow::Words& words = shadow.words[index] = {};
  std::array<const PastRun*, 32> oldest_last;
  size_t count = 0;
  for (u32 at = std::exchange(line.runs, 0); at != 0; at = shadow.runs[at].next)
    oldest_last.at(count++) = &shadow.runs[at];
  while (count-- > 0) {
    const PastRun& run = *oldest_last[count];
    const Event replay{shadow, launch_.sites[run.site], event.slot, event.space, other_kind, true,
                       {}};
    for (u64 item = 0; item < run.shape.count; ++item) {
      PastAccess past{run.group, run.tick};
      past.item = (run.shape.first_item + (run.shape.is_serial != 0 ? 0 : item)) & 0x3ffU;
      past.writes = run.writes ? 1 : 0;
      past.is_outdated = run.outdated >> item & 1U;
      past.site = run.site & 0xfffffU;
      const u64 begin = run.shape.start + item * run.shape.stride;
      for (u64 at = begin, end = begin + run.shape.bytes; at < end; at = (at | 3U) + 1) {
        past.bytes = ((1U << std::min<u64>(4, end - at)) - 1) << at % 4 & 15U;
        PastAccess& newest = words[at / 4];
        if (newest.bytes == 0) {
          newest = past;
        } else {
          record_word(replay, newest, past);
        }
      }
    }
  }
  return &words;
}

/// Whether no access can be ordered after both, in a kernel with no fence, unless by a barrier that
/// also ends the shadow's life.
bool RaceFinder::are_distant(const PastAccess& a, const PastAccess& b, size_t space) const {
  if (space != in_shared) return a.group != b.group;
  return launch_.syncs_waves ? ordering_.wave_of(a.item) != ordering_.wave_of(b.item)
                             : a.item != b.item;
}

/// Whether the word's list has only the event's kind, or for a poll only atomics, and two distant
/// ones for each byte.
bool RaceFinder::is_saturated(const Event& event, const PastAccess& newest) const {
  const auto next_of = [&](const PastAccess* past) {
    return past->next != 0 ? &event.shadow.entries[past->next] : nullptr;
  };
  // An atomic that only reads does not conflict with a plain read.
  const u64 counts_if_writes = event.kind == relaxed_atomic ? 1 : 0;
  unsigned doubled = 0;
  for (const PastAccess* one = &newest; one != nullptr; one = next_of(one)) {
    const Site& site = launch_.sites[one->site];
    if (event.kind == poll ? !is_relaxed_for_device(site)
                           : kind_of(site, one->writes != 0, event.space) != event.kind)
      return false;
    for (const PastAccess* other = next_of(one); other != nullptr; other = next_of(other)) {
      if (one->writes == counts_if_writes && other->writes == counts_if_writes &&
          are_distant(*one, *other, event.space))
        doubled |= one->bytes & other->bytes;
    }
  }
  return doubled == 15;
}

}  // namespace lockstep::checker
