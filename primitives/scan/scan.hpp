#pragma once

#include <array>
#include <string_view>

#include "primitives/common/kernel_parameters.hpp"
#include "primitives/tuning/by_size.hpp"

namespace lockstep {

/// A prefix scan. Prepare once, then enqueue any number of times.
///
///     Scan sums(device, {.algebra = {ElementType::u8, ElementType::u32}});
///     const Allocation scratch = device.allocate(sums.scratch_bytes(in.count));
///     sums.enqueue(in, out, scratch.buffer(), {.mode = ScanMode::exclusive});
class Scan {
 public:
  static constexpr std::array<std::string_view, 3> algorithms = {"three_phase", "single_pass",
                                                                 "runs"};
  struct Options {
    Algebra algebra = {};
    bool in_place = false;  ///< `out` may be `in`
    /// Without it, the plan compiles a few shapes, and each call takes the one for its size.
    std::optional<u64> typical_size = {};
    ShapeRequest shape = {};
  };
  struct Call {
    ScanMode mode = ScanMode::inclusive;
    std::optional<Scalar> init = {};  ///< of the accumulator type
    /// For tests of `single_pass`: every such group keeps its results from the others. 0 is none.
    u32 stall_period = 0;
  };

  Scan(Device& device, const Options& options);

  [[nodiscard]] u64 scratch_bytes(u64 n) const;
  /// The scratch may hold anything, and start at any address.
  void enqueue(const Buffer& in, const Buffer& out, const Buffer& scratch, const Call& call);

  /// For the typical size, or else for the largest arrays.
  [[nodiscard]] const Shape& shape() const;
  [[nodiscard]] u64 vector_items() const;
  /// The longest chain of additions behind one result, which bounds a float sum's error.
  [[nodiscard]] u64 addition_depth(u64 n) const;
  /// Whether float sums give the same bits on every run.
  [[nodiscard]] bool is_repeatable() const;

 private:
  class Sized;

  BySize<Sized> versions_;
};

}  // namespace lockstep
