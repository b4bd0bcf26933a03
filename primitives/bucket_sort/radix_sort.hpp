// A stable radix sort by 8-bit digits, from the least significant. It never waits on the queue.
//
// How it works. With `algo=radix` (Onesweep: Adinets and Merrill, 2022), one read of the keys
// counts every digit. A small kernel then plans the passes on the device, and leaves out each digit
// that is the same in all keys. A pass reads and writes each key once: a group orders its tile in
// local memory, and learns where its runs go by looking back at the earlier tiles' counts. With
// `algo=runs`, for CPUs, each work-item counts and then scatters one long run of keys.
//
// Many keys get passes only on their top digits, if a sample shows that those nearly decide the
// order. hybrid_stages.hpp explains that.
//
// Its limit: otherwise the time grows with the number of digits that vary, however few the keys.
#pragma once

#include <variant>

#include "primitives/bucket_sort/hybrid_stages.hpp"
#include "primitives/common/kept_words.hpp"
#include "primitives/common/scratch_layout.hpp"
#include "primitives/tuning/tuning.hpp"

namespace lockstep {

class RadixSort {
 public:
  static constexpr std::array<std::string_view, 2> algorithms = {"radix", "runs"};
  struct Options {
    ElementType type;
    std::optional<ElementType> values;
    bool is_descending;
    u64 most_items;
    ShapeRequest shape;
    bool has_first_pass = false;  ///< in its calls, which are then never hybrid
  };

  static TuningKey tuning_key(const Options& options, u64 n);

  /// It is tuned for `size` keys.
  RadixSort(Device& device, const Options& options, u64 size);

  [[nodiscard]] u64 scratch_bytes(u64 n) const;
  /// The keys' bytes below `first_pass` only move with them.
  void enqueue(const PairBuffers& buffers, const Buffer& scratch, u32 first_pass = 0);

  [[nodiscard]] const Shape& shape() const { return shape_; }

 private:
  struct Tables;
  struct OnesweepKernels {
    std::unique_ptr<Kernel> clear, count, plan, pass, place_few, find_common, set_aside, put_back;
    std::unique_ptr<Kernel> pass_in_turns;  ///< where the sort may be hybrid
  };
  struct RunsKernels {
    std::unique_ptr<Kernel> count, place, scatter;
  };

  [[nodiscard]] Tables lay_out(u64 n, ScratchLayout& scratch) const;
  void enqueue_with(const OnesweepKernels& kernels, const PairBuffers& buffers,
                    const Tables& tables, u32 first_pass);
  void enqueue_pass(const OnesweepKernels& kernels, const PairBuffers& buffers,
                    const Tables& tables, u32 pass, bool is_hybrid);
  void enqueue_with(const RunsKernels& kernels, const PairBuffers& buffers, const Tables& tables,
                    u32 first_pass);

  Device& device_;
  Options options_;
  ElementType position_;
  u32 passes_;
  Shape shape_;
  bool interleaves_pairs_ = false;  ///< as in radix_interleaved.inc
  std::variant<OnesweepKernels, RunsKernels> kernels_;
  std::optional<HybridStages> hybrid_;
  /// The digits' starts and counts, through OpenCL, which cannot overlap a launch that clears them.
  std::optional<KeptWords> kept_starts_;
};

}  // namespace lockstep
