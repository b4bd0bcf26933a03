// The `segment` axis and its offsets, for the suites that work on each segment alone.
#pragma once

#include "suites/suite.hpp"

namespace lockstep {

Axis segment_axis();
bool has_segments(const Case& subject);
/// `n / segment` rounded up, and at least one.
u64 segment_count(const Case& subject);
/// Why the case's segments do not go with its size, or with an algorithm other than `algo`.
std::string segments_conflict(const Case& partial, std::span<const std::string_view> algorithms);
/// Where a plan reports bad offsets. A suite's are sound, so nothing reads it.
std::shared_ptr<Allocation> unread_fault(Device& device);
/// Adds "offsets", if the case has segments.
std::vector<BufferSpec> with_offsets(std::vector<BufferSpec> specs, const Case& subject);
/// Adds `segments`, for a user's kernel's expressions.
Case with_segment_count(const Case& subject);

/// The user's own without the empty segments, or else a mix of lengths that `seed` picks.
HostArray offsets_for(const Case& subject, const DataSource& source, u64 seed);
/// The case with room for the user's offsets. Throws a UsageError if they are unsound.
Case fitted_to_offsets(const Case& subject, const DataSource& source);

}  // namespace lockstep
