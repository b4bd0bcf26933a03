#include "checker/analyses/races.hpp"

#include <algorithm>

namespace lockstep::checker {
namespace {

constexpr size_t in_shared = 0;

bool signals(const Site& site) { return site.has(Site::is_atomic | Site::is_volatile); }

bool reads_too(const Site& site) {
  return site.has(Site::is_atomic) && site.operation != static_cast<u8>(Atomic::store);
}

}  // namespace

void RaceFinder::begin_launch(const Launch& launch) {
  launch_ = launch;
  if (launch.groups > UINT32_MAX - next_group_) {
    global_ = {};
    shared_.clear();
    next_group_ = 1;
  }
  first_group_ = std::exchange(next_group_, next_group_ + static_cast<u32>(launch.groups));
  // No word keeps nearly this many older accesses. Pages that are never touched cost nothing.
  constexpr u64 ample_for_a_word = 256 * sizeof(PastAccess);
  constexpr u64 least_pool = 16 << 20;
  global_.prepare(launch.watched_bytes,
                  std::max(least_pool, std::min(launch.pool_bytes,
                                                launch.watched_bytes / 4 * ample_for_a_word)));
  ordering_.begin_launch();
  has_forgotten_ = false;
}

void RaceFinder::begin_group(size_t slot, u64 number, size_t items) {
  if (shared_.size() <= slot) shared_.resize(slot + 1);
  constexpr u64 pool_bytes = 64 << 20;
  shared_[slot].prepare(launch_.shared_bytes, pool_bytes);
  ordering_.begin_group(slot, first_group_ + static_cast<u32>(number), items);
}

void RaceFinder::barrier(size_t slot, unsigned spaces) {
  ordering_.barrier(slot, spaces);
  if ((spaces & orders_shared) != 0) shared_[slot].empty_pool();
}

bool RaceFinder::holds_both(Scope scope, const PastAccess& earlier, Actor actor) const {
  if (scope == Scope::device) return true;
  return earlier.group == ordering_.now(actor).group &&
         (scope == Scope::group ||
          ordering_.wave_of(earlier.item) == ordering_.wave_of(actor.item));
}

/// Whether whatever conflicts with one would conflict with the other.
bool RaceFinder::are_alike(const PastAccess& a, const PastAccess& b) const {
  if (a.writes != b.writes || (launch_.keeps_each_site && a.site != b.site)) return false;
  const Site& first = launch_.sites[a.site];
  const Site& second = launch_.sites[b.site];
  return first.flags == second.flags && first.scope == second.scope &&
         reads_too(first) == reads_too(second);
}

/// `has_observed`: the work-item has since read the word in a way that saw this past access's
/// write.
void RaceFinder::compare(const Event& event, const PastAccess& earlier, bool has_observed) {
  const Site& before = launch_.sites[earlier.site];
  const Site& site = launch_.sites[event.site];
  const bool is_global = event.space != in_shared;
  const auto is_atomic = [&](const Site& one) {
    return one.has(Site::is_atomic) || (is_global && one.has(Site::is_awaited));
  };
  const bool are_in_scope = holds_both(std::min(before.scope, site.scope), earlier, event.actor);
  if (is_atomic(before) && is_atomic(site) && are_in_scope) return;
  const bool ends_wait =
      (earlier.writes != 0 && before.has(Site::is_volatile) && site.has(Site::is_awaited)) ||
      (event.writes && site.has(Site::is_volatile) && before.has(Site::is_awaited));
  if (is_global && are_in_scope && ends_wait) return;
  // Writes to one word keep their order, so the last to draw a ticket may reset the counter.
  if (is_global && are_in_scope && has_observed && event.writes && earlier.writes != 0 &&
      signals(before))
    return;
  if (!event.writes && signals(site) &&
      ordering_.was_seen(earlier.stamp(), event.actor, event.space))
    return;

  auto kind = Conflict::Kind::race;
  if (event.writes && earlier.writes != 0 && !event.changes && earlier.is_outdated == 0 &&
      !before.has(Site::is_atomic) && !site.has(Site::is_atomic)) {
    kind = Conflict::Kind::same_value;
  } else if (are_in_scope && ((before.has(Site::seeds_swap) && site.has(Site::is_atomic)) ||
                              (site.has(Site::seeds_swap) && before.has(Site::is_atomic)))) {
    kind = Conflict::Kind::seeded_swap;
  }
  conflicts_.push_back({kind, earlier});
}

void RaceFinder::record_word(const Event& event, Shadow& shadow, PastAccess& newest,
                             PastAccess now) {
  // With barriers alone, two unordered past accesses would do. Releases order them one by one.
  const unsigned most_alike = launch_.releases ? 16 : 3;
  unsigned alike = 0;
  // The least telling of them, which is the one that is nearest to this work-item.
  PastAccess* spare = nullptr;
  unsigned spare_distance = 3;
  bool has_observed = false;
  // Of the writes that this one outdates. Only there may an older outdated write be forgotten.
  unsigned newly_outdated_bytes = 0;
  for (PastAccess* earlier = &newest;; earlier = &shadow.pooled(earlier->next)) {
    if ((earlier->bytes & now.bytes) != 0) {
      const bool is_before = ordering_.is_before(earlier->stamp(), event.actor, event.space);
      if (!is_before && (event.writes || earlier->writes != 0))
        compare(event, *earlier, has_observed);
      const Site& site = launch_.sites[earlier->site];
      has_observed |= is_before && site.observes();
      // A write of another value stays for one more round: a later one may match only this one's.
      const bool is_outdated_now = event.changes && earlier->writes != 0 &&
                                   earlier->is_outdated == 0 && !site.has(Site::is_atomic);
      if (is_outdated_now) {
        earlier->is_outdated = 1;
        newly_outdated_bytes |= earlier->bytes;
      }
      if (!is_outdated_now && are_alike(*earlier, now) &&
          (earlier->is_outdated == 0 || event.changes)) {
        const unsigned distance = earlier->group != now.group ? 2
                                  : ordering_.wave_of(earlier->item) != ordering_.wave_of(now.item)
                                      ? 1
                                      : 0;
        if (is_before) {
          const unsigned replaced = earlier->is_outdated != 0 ? newly_outdated_bytes : 15U;
          earlier->bytes &= ~(now.bytes & replaced) & 15U;
        } else if ((earlier->bytes & ~now.bytes) == 0) {
          ++alike;
          if (distance < spare_distance) {
            spare = earlier;
            spare_distance = distance;
          }
        }
      }
    }
    if (earlier->next == 0) break;
  }
  if (alike >= most_alike) spare->bytes = 0;

  for (PastAccess* link = &newest; link->next != 0;) {
    PastAccess& older = shadow.pooled(link->next);
    if (older.bytes != 0) {
      link = &older;
      continue;
    }
    const auto index = static_cast<u32>(link->next);
    link->next = older.next;
    shadow.give_back(index);
  }
  now.next = newest.next;
  if (newest.bytes != 0) {
    const u32 index = shadow.take();
    has_forgotten_ |= index == 0;
    if (index != 0) {
      shadow.pooled(index) = newest;
      now.next = index & Shadow::index_mask;
    }
  }
  newest = now;
}

std::span<const RaceFinder::Conflict> RaceFinder::record(const Event& event) {
  const Site& site = launch_.sites[event.site];
  const Ordering::Word word{event.space, event.position};
  if (signals(site) && (!event.writes || reads_too(site))) ordering_.read(event.actor, word, site);

  const Stamp stamp = ordering_.now(event.actor);
  PastAccess now{stamp.group, stamp.tick};
  now.item = stamp.item & 0x3ffU;
  now.writes = event.writes ? 1 : 0;
  now.site = event.site & 0xfffffU;
  const bool is_shared = event.space == in_shared;
  Shadow& shadow = is_shared ? shared_[event.actor.slot] : global_;
  const u32 last_barrier = ordering_.last_barrier(event.actor.slot, in_shared);
  conflicts_.clear();
  const u64 end = event.position + event.bytes;
  for (u64 at = event.position; at < end; at = (at | 3U) + 1) {
    now.bytes = ((1U << std::min<u64>(4, end - at)) - 1) << at % 4 & 15U;
    PastAccess& newest = shadow.newest(at / 4);
    const bool is_forgotten = is_shared ? newest.group != stamp.group || newest.tick < last_barrier
                                        : newest.group < first_group_;
    if (is_forgotten) {
      newest = now;
    } else {
      record_word(event, shadow, newest, now);
    }
  }

  if (event.writes && signals(site)) {
    ordering_.write(event.actor, word, site, reads_too(site));
  } else if (event.writes) {
    ordering_.overwrite(event.actor, word);
  }
  return conflicts_;
}

}  // namespace lockstep::checker
