// The pipeline's generator and digest are simple mixers, built on `random_at`. They are sensitive
// to position, and are not cryptographic.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/host_array.hpp"
#include "core/steps.hpp"

namespace lockstep::reference {

using Digest = std::array<u64, 4>;

/// Folds the digest into a seed, by `seed = random_at(seed ^ digest[i], i)` from 0. Word `j` of the
/// buffer, little-endian, is then `random_at(seed, j)`.
std::vector<u8> generate_buffer(const Digest& digest, u32 size);

/// Sums `random_at(word j, j)` over the transform, padded with zeros to whole words, and adds
/// `random_at(the buffer's size, primary)`. Word `i` of the digest is `random_at(sum, i)`.
Digest digest_of(std::span<const u8> transform, u32 primary);

struct PipelineRule {
  u32 first_size;
  u32 size_mask;
  u64 limit;
  u64 target;
};

/// Each id starts as the digest {id, 0, 0, 0}. A digest advances by generating a buffer, and
/// becoming the digest of its transform. The first buffer has `first_size` bytes. An id whose
/// derived size is below `limit` survives, and advances again at that size. It matches if the
/// fourth word is then below `target`.
///
/// Survivors get their `sizes` and `digests`, and the others zeros. `selected` gets the first
/// matching ids, as u64. Returns how many match.
u64 pipeline(const PipelineRule& rule, const HostArray& ids, const HostArray& sizes,
             const HostArray& digests, const HostArray& selected,
             const StepRunner& step = run_step);

}  // namespace lockstep::reference
