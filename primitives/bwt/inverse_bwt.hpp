#pragma once

#include "primitives/bwt/bwt.hpp"

namespace lockstep {

/// Undoes Bwt. `enqueue` waits on the queue once, at its end, to learn whether the input was sound.
///
///     InverseBwt inverse(device, {.largest_buffer = 147253, .batch = 1024});
///     const Allocation scratch = device.allocate(inverse.scratch_bytes());
///     inverse.enqueue({in, stride + 1, sizes, out, stride, primary}, scratch.buffer());
class InverseBwt {
 public:
  static constexpr auto algorithms = Bwt::algorithms;
  /// Sizes are those of the results, and each input is one byte more.
  using Options = Bwt::Options;
  /// Buffer `b` is `sizes[b] + 1` bytes from `in[b * stride]`, with `primary[b]`. Its result is
  /// `sizes[b]` bytes from `out[b * out_stride]`.
  using Batch = Bwt::Batch;

  InverseBwt(Device& device, const Options& options);

  [[nodiscard]] u64 scratch_bytes() const;
  /// A size or primary index out of range, or bytes that are no transform, are a UsageError that
  /// names the buffer. Nothing is then written, except by the earlier parts of a batch that had to
  /// be split. The scratch may hold anything, and start at any address.
  void enqueue(const Batch& batch, const Buffer& scratch);

  [[nodiscard]] const Shape& shape() const { return shape_; }

 private:
  struct Tables;

  [[nodiscard]] u32 tiles_each() const;
  [[nodiscard]] u32 pieces_each() const;
  [[nodiscard]] Tables lay_out(ScratchLayout& scratch) const;
  void invert(const Batch& batch, u32 first_buffer, const Tables& tables);
  void refuse_fault(const Batch& batch, u64 most, const Buffer& fault);

  Device& device_;
  Options options_;  ///< with the `batch` that there is room for
  Shape shape_;
  Scan scan_;
  std::unique_ptr<Kernel> check_buffers_;
  std::unique_ptr<Kernel> count_bytes_;
  std::unique_ptr<Kernel> link_rows_;
  std::unique_ptr<Kernel> measure_pieces_;
  std::unique_ptr<Kernel> join_spans_;
  std::unique_ptr<Kernel> check_walks_;
  std::unique_ptr<Kernel> write_pieces_;
};

/// Why a buffer whose result has `size` bytes cannot be undone with this index. An index in range
/// puts the blame on the bytes.
std::string inverse_fault(u64 buffer, u64 size, u64 primary);

}  // namespace lockstep
