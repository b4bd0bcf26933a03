// What a hybrid radix sort does before and after its passes (after Stehle and Jacobsen, 2017).
//
// How it works. Among n keys that are spread out, the top log2(n) bits nearly decide the order. So
// the passes only deal the keys into buckets, by the top one to three digits of their readings on a
// ruler (radix_ruler.inc), and each bucket is then sorted in local memory (radix_buckets.inc).
// Before that, a survey of samples (radix_survey.inc) chooses the ruler and the number of digits.
// It may find that buckets do not pay, as with clustered or often repeated keys. Then every digit
// gets a pass, and the last kernels do nothing. All of this is decided on the device.
#pragma once

#include <set>

#include "primitives/common/scratch_layout.hpp"

namespace lockstep {

class HybridStages {
 public:
  struct Options {
    ElementType type;
    std::optional<ElementType> values;
    std::string key_parameters;
    bool interleaves_pairs;  ///< as in radix_interleaved.inc
    Path path;
    u64 size;  ///< for which it is tuned
  };
  struct Tables {
    Buffer samples;
    Buffer ends;
    Buffer trials;
    Buffer chunks;
  };

  /// Whether a survey of this many keys is likely to repay its time.
  static bool pays(const DeviceInfo& device, ElementType type, bool has_values, u64 n);
  /// The sizes above which `pays` changes, or the shape of a window.
  static std::set<u64> size_limits(const DeviceInfo& device, ElementType type,
                                   std::optional<ElementType> values);
  /// What radix_ruler.inc needs.
  static std::string ruler_parameters(const DeviceInfo& device, ElementType type,
                                      bool may_be_hybrid);

  HybridStages(Device& device, const Options& options);

  /// The most keys that are sorted together in local memory.
  [[nodiscard]] u64 window_size() const { return window_shape_.tile(); }
  /// Whether a bucket of the most digits could fit a window.
  [[nodiscard]] bool can_sort(u64 n) const;
  [[nodiscard]] Tables lay_out(u64 n, ScratchLayout& scratch) const;
  /// Leaves its findings in the sort's header. Through HIP, it overlaps the sort's first launch.
  void enqueue_survey(const Buffer& keys, const Buffer& header, const Tables& tables);
  /// `buffers.in` holds what the passes left, which may be interleaved pairs.
  void enqueue_ordering(const PairBuffers& buffers, u64 n, const Buffer& header,
                        const Tables& tables);

 private:
  [[nodiscard]] u64 largest_mean_bucket() const;
  [[nodiscard]] u32 fewest_digits(u64 n) const;
  [[nodiscard]] u64 drawing_groups(u64 n) const;

  Device& device_;
  Options options_;
  u64 rulers_;
  Shape survey_shape_;
  Shape window_shape_;
  u64 seed_;
  std::unique_ptr<Kernel> draw_samples_, try_rulers_;
  std::unique_ptr<Kernel> order_buckets_, sort_chunks_, merge_chunks_;
};

}  // namespace lockstep
