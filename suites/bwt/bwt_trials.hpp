// Batches of buffers for the Burrows-Wheeler transform, and their check.
#pragma once

#include "suites/suite.hpp"

namespace lockstep {

/// Where a case's buffers lie in `in` and `out`.
struct BwtBatch {
  explicit BwtBatch(const Case& subject);

  /// Before they are shuffled. The first is `n`.
  [[nodiscard]] u64 size_of_buffer(u64 index) const;
  [[nodiscard]] u64 total_bytes() const;

  bool is_inverse;  ///< so the inputs are the longer by one, and not the outputs
  u64 n;
  u64 count;
  u64 shortest;
  u64 lead;
  u64 stride;
  u64 out_stride;
};

/// What "in" holds before its buffers are filled.
HostArray bwt_padding(const Case& subject);
/// On all cores.
void for_each_buffer(const BwtBatch& batch, const std::function<void(u64)>& work);
/// The first byte that was written between the outputs.
std::optional<Difference> find_written_gap(const BwtBatch& batch, const HostArray& sizes,
                                           const HostArray& out, const Layout& layout);

/// Runs the reference on every buffer.
void transform_batch(const BwtBatch& batch, const HostArray& in, const HostArray& sizes,
                     const HostArray& out, const HostArray& primary);

std::vector<TrialRecipe> bwt_trials(const Case& subject, const Layout& layout,
                                    const DataSource& source);

}  // namespace lockstep
