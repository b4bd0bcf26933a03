#pragma once

#include <array>
#include <string_view>

#include "core/operators.hpp"
#include "primitives/tuning/by_size.hpp"

namespace lockstep {

/// Reduces an array to one value. Prepare once, then enqueue any number of times.
///
///     Reduce sum(device, {.type = ElementType::f32});
///     const Allocation scratch = device.allocate(sum.scratch_bytes(in.count));
///     sum.enqueue(in, out, scratch.buffer());
class Reduce {
 public:
  static constexpr std::array<std::string_view, 3> algorithms = {"two_phase", "runs",
                                                                 "single_pass"};
  struct Options {
    ElementType type = ElementType::u32;
    Op op = Op::add;
    /// Without it, the plan compiles a few shapes, and each call takes the one for its size.
    std::optional<u64> typical_size = {};
    ShapeRequest shape = {};
  };

  Reduce(Device& device, const Options& options);

  [[nodiscard]] u64 scratch_bytes(u64 n) const;
  /// `out` is one value of `reduce_result_type`. The scratch may hold anything.
  void enqueue(const Buffer& in, const Buffer& out, const Buffer& scratch);

  /// For the typical size, or else for the largest arrays.
  [[nodiscard]] const Shape& shape() const;
  /// The longest chain of additions behind the result, which bounds a float sum's error.
  [[nodiscard]] u64 addition_depth(u64 n) const;

 private:
  class Sized;

  BySize<Sized> versions_;
};

}  // namespace lockstep
