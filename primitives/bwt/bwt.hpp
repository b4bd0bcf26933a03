#pragma once

#include "primitives/bucket_sort/bucket_sort.hpp"

namespace lockstep {

/// The Burrows-Wheeler transform of a batch of byte buffers, exact on any input. `enqueue` waits on
/// the queue at least once in each round, to read how many suffixes are still tied.
///
///     Bwt bwt(device, {.largest_buffer = 147253, .batch = 1024});
///     const Allocation scratch = device.allocate(bwt.scratch_bytes());
///     bwt.enqueue({in, stride, sizes, out, stride + 1, primary}, scratch.buffer());
class Bwt {
 public:
  static constexpr std::array<std::string_view, 1> algorithms = {"doubling"};
  /// A suffix's length, a rank and a place among the groups must fit one 64-bit word.
  static constexpr u64 most_bytes = (u64{1} << 26U) - 1;
  static constexpr u64 most_items = 16;
  struct Options {
    u64 largest_buffer = 0;
    u64 batch = 1;  ///< the most buffers to work on at once
    /// The most bytes to work on at once, which sizes the scratch. It is lowered to what the device
    /// has room for. A batch beyond either limit is split.
    u64 bytes_in_flight = ~u64{0};
    ShapeRequest shape = {};  ///< of every kernel but the sort's
  };
  /// Buffer `b` is `sizes[b]` bytes from `in[b * stride]`. Its transform is one byte more, from
  /// `out[b * out_stride]`. `sizes` and `primary` are u32.
  struct Batch {
    Buffer in;
    u64 stride;
    Buffer sizes;
    Buffer out;
    u64 out_stride;
    Buffer primary;

    /// `count` of the buffers, from `first` on.
    [[nodiscard]] Batch part(u64 first, u64 count) const;
  };

  /// Throws a UsageError for options that no device takes.
  static void require_sound(const Options& options);

  Bwt(Device& device, const Options& options);

  [[nodiscard]] u64 scratch_bytes() const;
  /// The scratch may hold anything, and start at any address.
  void enqueue(const Batch& batch, const Buffer& scratch);

  [[nodiscard]] const Shape& shape() const { return shape_; }

 private:
  struct Tables;
  /// What `plan_chunk` or `plan_lone` finds.
  struct Chunk {
    u32 buffers;
    u32 slots;
    u32 largest;
    u32 equal_pairs;
  };

  [[nodiscard]] u64 window() const;
  /// With lengths of up to this many bits, a word has room for two ranks.
  [[nodiscard]] u64 tripling_bits() const;
  [[nodiscard]] Tables lay_out(ScratchLayout& scratch) const;
  /// Returns how many words' worth of bytes the suffixes are sorted on.
  u32 sort_first_words(const Batch& batch, const Chunk& chunk, u32 bits, Tables& tables);
  void transform(const Batch& batch, const Chunk& chunk, Tables tables);

  Device& device_;
  Options options_;
  Shape shape_;
  SampleSort sort_;
  std::optional<RadixSort> first_sort_;  ///< where there is only ever one buffer
  Scan scan_;
  u64 capacity_;  ///< in suffixes
  std::unique_ptr<Kernel> plan_chunk_;
  std::unique_ptr<Kernel> make_words_;
  std::unique_ptr<Kernel> remake_words_;
  std::unique_ptr<Kernel> finish_untied_;
  std::unique_ptr<Kernel> keep_tied_;
  std::unique_ptr<Kernel> rank_words_;
  std::unique_ptr<Kernel> list_windows_;
};

}  // namespace lockstep
