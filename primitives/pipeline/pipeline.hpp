#pragma once

#include "core/steps.hpp"
#include "primitives/bwt/bwt.hpp"
#include "primitives/queue/queue.hpp"
#include "primitives/select/select.hpp"

namespace lockstep {

/// The primitives chained, as reference/pipeline.hpp defines. Only counters are read back.
class Pipeline {
 public:
  struct Options {
    u64 most_ids = 0;
    u32 first_size = 147253;
    u32 size_mask = 0xfffff;
    u64 batch = 128;          ///< buffers in each transform
    ShapeRequest shape = {};  ///< of the generator, the digest and the queue
  };
  struct Call {
    Buffer ids;       ///< u32, ascending
    u64 limit;        ///< an id survives if its derived size is below this
    u64 target;       ///< a survivor matches if its last digest's fourth u64 is below this
    Buffer sizes;     ///< u32: each survivor's derived size, and 0 for the others
    Buffer digests;   ///< four u64: each survivor's last digest, and zeros for the others
    Buffer selected;  ///< u64: the smallest matching ids, as far as they fit
    Buffer count;     ///< one u64: all the matches
    StepRunner step = run_step;
  };

  Pipeline(Device& device, const Options& options);

  [[nodiscard]] u64 scratch_bytes() const;
  /// The scratch may hold anything, and start at any address.
  void enqueue(const Call& call, const Buffer& scratch);

  [[nodiscard]] const Shape& shape() const { return queue_.shape(); }

 private:
  struct Tables;

  [[nodiscard]] Tables lay_out(ScratchLayout& scratch) const;
  /// Replaces the first `count` records' digests by those of the buffers that they generate.
  void advance(u32 count, const Tables& tables, const StepRunner& step);
  void finish_batch(u32 count, const Call& call, const Tables& tables);

  Device& device_;
  Options options_;
  Queue queue_;
  Bwt bwt_;
  Select select_;
  u64 stride_;  ///< of the buffers, in u64
  u32 shares_;  ///< groups for each buffer
  std::unique_ptr<Kernel> start_records_;
  std::unique_ptr<Kernel> generate_buffers_;
  std::unique_ptr<Kernel> sum_buffers_;
  std::unique_ptr<Kernel> finish_digests_;
  std::unique_ptr<Kernel> record_survivors_;
};

}  // namespace lockstep
