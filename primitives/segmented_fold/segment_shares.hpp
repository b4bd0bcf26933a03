// The host's side of segment_shares.inc.
#pragma once

#include "primitives/common/kernel_parameters.hpp"
#include "primitives/common/scratch_layout.hpp"

namespace lockstep {

class SegmentShares {
 public:
  /// What one call keeps in the caller's scratch.
  struct Tables {
    u64 shares;
    u64 chunk;     ///< the shares whose carries one group works out
    Buffer fault;  ///< for a call that waits
    Buffer firsts;
    Buffer tails;
    Buffer fronts;
    Buffer carries;
    Buffer status;  ///< of a single pass
  };

  /// `kernels` names the file that includes segment_shares.inc.
  SegmentShares(Device& device, Shape shape, const Algebra& algebra, ElementType offsets,
                const std::string& kernels, const std::string& parameters);

  /// An upper bound on the size of ShareScratch.
  static u64 local_bytes(const Shape& shape, const DeviceInfo& device, ElementType acc);

  [[nodiscard]] std::unique_ptr<Kernel> kernel(const std::string& name) const;
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] u32 prefetch_shares(u64 n, u64 offsets) const;
  [[nodiscard]] u64 scratch_bytes(u64 n, u64 segments) const;
  [[nodiscard]] u64 addition_depth(u64 n, u64 segments) const;

  /// Throws a UsageError if the offsets or the scratch do not suit.
  [[nodiscard]] Tables prepare_call(u64 n, const Buffer& offsets, const Buffer& out,
                                    const Buffer& scratch) const;
  /// Fills in `firsts`, and clears `fault` and `status`.
  void enqueue_listing(const Buffer& offsets, const Buffer& fault, const Tables& tables);
  /// A launch that follows another of the same call.
  void launch(Kernel& kernel, u64 groups, std::initializer_list<Buffer> buffers,
              std::initializer_list<KernelArg> values);

 private:
  [[nodiscard]] u64 alignment() const;
  [[nodiscard]] u32 status_words() const;
  [[nodiscard]] Tables lay_out(u64 n, u64 segments, ScratchLayout& scratch) const;

  Device& device_;
  Shape shape_;
  ElementType acc_;
  ElementType offsets_;
  std::shared_ptr<const Program> program_;
  std::unique_ptr<Kernel> list_shares_;
};

}  // namespace lockstep
