#pragma once

#include "primitives/common/scratch_layout.hpp"

namespace lockstep {

/// A stable sort by 8-bit digits, from the least significant. It never waits on the queue.
class RadixSort {
 public:
  static constexpr std::array<std::string_view, 2> algorithms = {"radix", "runs"};
  struct Options {
    ElementType type;
    std::optional<ElementType> values;
    bool is_descending;
    u64 most_items;
    ShapeRequest shape;
  };

  RadixSort(Device& device, const Options& options);

  [[nodiscard]] u64 scratch_bytes(u64 n) const;
  /// The keys' bytes below `first_pass` only move with them.
  void enqueue(const PairBuffers& buffers, const Buffer& scratch, u32 first_pass = 0);

  [[nodiscard]] const Shape& shape() const { return shape_; }

 private:
  struct Tables;

  [[nodiscard]] Tables lay_out(u64 n, ScratchLayout& scratch) const;
  void enqueue_passes(const PairBuffers& buffers, const Tables& tables, u32 first_pass);
  void enqueue_runs(const PairBuffers& buffers, const Tables& tables, u32 first_pass);

  Device& device_;
  Options options_;
  ElementType position_;
  u32 passes_;
  Shape shape_;
  bool keeps_couples_ = false;  ///< as in radix_couples.inc
  // `runs` has only `count_`, `plan_` and `pass_`.
  std::unique_ptr<Kernel> clear_;
  std::unique_ptr<Kernel> count_;
  std::unique_ptr<Kernel> plan_;
  std::unique_ptr<Kernel> pass_;
  std::unique_ptr<Kernel> place_few_;
  std::unique_ptr<Kernel> find_common_;
  std::unique_ptr<Kernel> set_aside_;
  std::unique_ptr<Kernel> put_back_;
  /// OpenCL cannot overlap `clear_`. There, two tables take turns, and each sort clears the next's.
  Allocation lasting_counts_;
  u64 sorts_ = 0;
};

}  // namespace lockstep
