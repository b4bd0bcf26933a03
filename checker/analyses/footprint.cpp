#include "checker/analyses/footprint.hpp"

#include <algorithm>
#include <numeric>

namespace lockstep::checker {
namespace {

/// Which of the 64 bytes from `first` on are in the set.
u64 bits_from(const ByteSet& set, u64 first) {
  if (set.end <= first || set.begin >= first + 64) return 0;
  const u64 range = low_ones(set.end - first) & ~low_ones(set.begin - std::min(set.begin, first));
  return set.bits ? range & (*set.bits)[first % ByteSet::page_bytes / 64] : range;
}

ByteSet set_of_page(u64 page, const ByteSet::Bits& bits) {
  size_t first = 0;
  size_t last = bits.size() - 1;
  while (bits[first] == 0) ++first;
  while (bits[last] == 0) --last;
  const u64 origin = page * ByteSet::page_bytes;
  ByteSet set{origin + 64 * first + first_lane(bits[first]),
              origin + 64 * last + static_cast<u64>(std::bit_width(bits[last]))};
  for (size_t word = first; word <= last && !set.bits; ++word) {
    if (bits[word] != bits_from(set, origin + 64 * word))
      set.bits = std::make_shared<ByteSet::Bits>(bits);
  }
  return set;
}

void append_set(std::vector<ByteSet>& sets, ByteSet set) {
  if (sets.empty() || sets.back().end != set.begin || sets.back().bits || set.bits)
    return sets.push_back(std::move(set));
  sets.back().end = set.end;
}

Touch touch_of(const Site& site, bool writes) {
  if (site.has(Site::is_atomic) && site.scope == Scope::device)
    return writes ? Touch::atomic_update : Touch::atomic_read;
  if (writes) return site.has(Site::is_volatile) ? Touch::flag_write : Touch::write;
  return site.has(Site::is_awaited) ? Touch::atomic_read : Touch::read;
}

}  // namespace

bool need_order(Touch first, Touch second) {
  if (first == Touch::write || second == Touch::write) return true;
  if (first == Touch::atomic_read || second == Touch::atomic_read) return false;
  return first != second || first == Touch::flag_write;
}

ByteSet ByteSet::in_page(u64 page) const {
  return {std::max(begin, page * page_bytes), std::min(end, (page + 1) * page_bytes), bits};
}

std::optional<u64> ByteSet::first_shared_with(const ByteSet& other) const {
  const u64 from = std::max(begin, other.begin);
  const u64 to = std::min(end, other.end);
  for (u64 first = from - from % 64; from < to && first < to; first += 64) {
    if (const u64 shared = bits_from(*this, first) & bits_from(other, first))
      return first + first_lane(shared);
  }
  return std::nullopt;
}

bool ByteSet::covers(const ByteSet& other) const {
  if (other.begin < begin || other.end > end) return false;
  for (u64 first = other.begin - other.begin % 64; bits && first < other.end; first += 64) {
    if ((bits_from(other, first) & ~bits_from(*this, first)) != 0) return false;
  }
  return true;
}

void Footprint::add(Touch touch, const std::string& verb, const Rows& rows) {
  if (rows.width == 0) return;
  for (u64 row = 0; row < rows.height; ++row) {
    const u64 begin = rows.first + row * rows.pitch;
    if (parts.empty() || parts.back().touch != touch || parts.back().sets.back().end > begin)
      parts.push_back({touch, verb});
    append_set(parts.back().sets, {begin, begin + rows.width});
  }
}

void FootprintRecorder::begin_launch() {
  lines_.clear();
  by_site_.assign(reporter_.job().kernel.sites.size(), {});
}

FootprintRecorder::Line& FootprintRecorder::line_of(u32 number, bool writes) {
  Line*& known = by_site_[number][writes ? 1 : 0];
  if (known != nullptr) return *known;
  const Site& site = reporter_.site(number);
  const Touch touch = touch_of(site, writes);
  // With no fence, an atomic that computes is a result, such as a sum, and no signal.
  const bool may_be_polled =
      touch == Touch::flag_write ||
      (touch == Touch::atomic_update && (site.operation <= static_cast<u8>(Atomic::exchange) ||
                                         reporter_.job().kernel.traits.releases));
  const Location place = reporter_.source_of(number);
  const Line fresh{{touch, verb_for(site, writes), place, may_be_polled}};
  known = &lines_.try_emplace({place.file, place.line, touch, may_be_polled}, fresh).first->second;
  return *known;
}

void FootprintRecorder::Line::mark(u64 begin, u64 end) {
  while (begin < end) {
    const u64 page = begin / ByteSet::page_bytes;
    auto& [number, bits] = recent[(page + 37 * window_of(begin)) % recent.size()];
    if (number != page) bits = &pages[number = page];
    for (const u64 stop = std::min(end, (page + 1) * ByteSet::page_bytes); begin < stop;
         begin = (begin | 63U) + 1)
      (*bits)[begin % ByteSet::page_bytes / 64] |= low_ones(stop - begin) << begin % 64;
  }
}

void FootprintRecorder::record(const Access& access) {
  const bool has_runs = access.stride <= access.bytes;
  for (const bool writes : {false, true}) {
    const u64 lanes = writes ? access.writing : access.lanes & ~access.writing;
    if (lanes == 0) continue;
    Line& line = line_of(access.site, writes);
    const u64 starts = has_runs && lanes == access.lanes ? access.starts : lanes;
    for_each_run(lanes, starts, [&](u32 lane, u32 count) {
      const u64 begin = access.position + access.offsets[lane];
      line.mark(begin, begin + u64{count - 1} * access.stride + access.bytes);
    });
  }
}

void FootprintRecorder::add_to(Footprint& footprint) {
  footprint.has_fence = reporter_.job().kernel.traits.releases;
  for (auto& [key, line] : std::exchange(lines_, {})) {
    std::vector<std::pair<u64, const ByteSet::Bits*>> pages;
    for (const auto& [number, bits] : line.pages) pages.emplace_back(number, &bits);
    std::ranges::sort(pages);
    for (const auto& [number, bits] : pages) append_set(line.part.sets, set_of_page(number, *bits));
    footprint.parts.push_back(std::move(line.part));
  }
}

}  // namespace lockstep::checker
