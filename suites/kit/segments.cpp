#include "suites/kit/segments.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "primitives/common/offsets.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

/// Lengths are exponential, but one in 16 is empty, one in 16 has a single item, and one has a
/// quarter of the items more, up to several of any tile.
std::vector<u64> mixed_offsets(u64 n, u64 segments, u64 seed) {
  const u64 long_one = seed % segments;
  const auto kind_of = [&](u64 segment) { return (segment + segments - long_one) % segments % 16; };
  std::vector<double> shares(segments + 1);
  std::vector<u64> offsets(segments + 1);
  for (u64 segment = 0; segment < segments; ++segment) {
    const double uniform = static_cast<double>((random_at(seed, segment) >> 12U) + 1) * 0x1p-52;
    const bool is_fixed = kind_of(segment) == 1 || kind_of(segment) == 2;
    shares[segment + 1] = shares[segment] + (is_fixed ? 0 : 1e-9 - std::log(uniform));
    offsets[segment + 1] = offsets[segment] + (segment == long_one     ? std::min<u64>(n / 4, 70001)
                                               : kind_of(segment) == 2 ? 1
                                                                       : 0);
  }
  const auto rest = static_cast<double>(n - offsets.back());
  for (u64 next = 1; next <= segments; ++next)
    offsets[next] += static_cast<u64>(rest * (shares[next] / shares.back()));
  return offsets;
}

}  // namespace

Axis segment_axis() {
  return Axis::of_counts_or("none", "segment",
                            "the mean length of segments that are each taken alone", 1,
                            most_segments)
      .opt_in();
}

bool has_segments(const Case& subject) {
  return subject.has("segment") && subject["segment"] != "none";
}

u64 segment_count(const Case& subject) {
  return has_segments(subject)
             ? std::max<u64>(1, ceil_div(subject.count("n"), subject.count("segment")))
             : 1;
}

std::string segments_conflict(const Case& partial, std::span<const std::string_view> algorithms) {
  if (!has_segments(partial)) return "";
  if (partial.has("algo") && partial["algo"] != "auto" && !contains(algorithms, partial["algo"]))
    return fmt::format("segments need algo={}", fmt::join(algorithms, " or algo="));
  return partial.has("n") && segment_count(partial) > most_segments
             ? "there may be at most 2^32-2 segments"
             : "";
}

std::shared_ptr<Allocation> unread_fault(Device& device) {
  return std::make_shared<Allocation>(device.allocate(sizeof(u32)));
}

std::vector<BufferSpec> with_offsets(std::vector<BufferSpec> specs, const Case& subject) {
  if (has_segments(subject))
    specs.push_back({"offsets", BufferSpec::Role::input, ElementType::u64,
                     segment_count(subject) + 1, subject.count("offset")});
  return specs;
}

Case with_segment_count(const Case& subject) {
  return has_segments(subject) ? subject.with("segments", std::to_string(segment_count(subject)))
                               : subject;
}

HostArray offsets_for(const Case& subject, const DataSource& source, u64 seed) {
  std::vector<u64> offsets;
  if (source.companions.contains("offsets")) {
    // The case has room for all but the empty segments, and its spare ones are empty.
    std::ranges::unique_copy(source.companions.at("offsets").as<u64>(),
                             std::back_inserter(offsets));
    offsets.resize(segment_count(subject) + 1, offsets.back());
  } else {
    offsets = mixed_offsets(subject.count("n"), segment_count(subject), seed);
  }
  return HostArray::of<u64>(ElementType::u64, offsets);
}

Case fitted_to_offsets(const Case& subject, const DataSource& source) {
  if (!source.companions.contains("offsets")) {
    if (has_segments(subject)) throw UsageError("apply takes its segments from --offsets FILE");
    return subject;
  }
  const auto offsets = source.companions.at("offsets").as<u64>();
  if (offsets.empty())
    throw UsageError(
        "--offsets is empty; it holds each segment's beginning, and then the last one's end");
  const u64 n = subject.count("n");
  u64 filled = 0;
  for (u64 index = 0, previous = offsets[0]; index < offsets.size(); previous = offsets[index++]) {
    if (const auto why = offset_fault(index, previous, offsets[index], n); !why.empty())
      throw UsageError(why);
    filled += offsets[index] > previous ? 1U : 0U;
  }
  return subject.with("segment", std::to_string(std::max<u64>(1, n / std::max<u64>(1, filled))));
}

}  // namespace lockstep
