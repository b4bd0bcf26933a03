// The typedefs and macros through which a plan specialises its kernels. The same text serves
// OpenCL C and HIP.
#pragma once

#include <optional>
#include <string>

#include "core/operators.hpp"
#include "primitives/shape.hpp"

namespace lockstep {

/// An associative operator as an expression of `a` and `b` that is valid in the device's language.
struct CustomOperator {
  std::string expression;
  Scalar identity;
};

/// What a kernel computes: items of `type`, converted to `acc`, transformed, then combined.
struct Algebra {
  ElementType type = ElementType::u32;
  ElementType acc = ElementType::u32;
  Op op = Op::add;
  Transform transform = Transform::identity;
  std::optional<CustomOperator> custom = {};  ///< replaces `op`
  std::string custom_transform = {};  ///< an expression of `x`, of type ACC; replaces `transform`

  [[nodiscard]] Scalar identity() const { return custom ? custom->identity : identity_of(op, acc); }
};

/// OP(a, b) and IDENTITY, on `algebra.acc`.
std::string operator_parameters(const Algebra& algebra);
/// Those, and T, ACC, TRANSFORM(x), and what the built-in kernels need to know about them.
std::string algebra_parameters(const Algebra& algebra);
/// WG, WG_X, WG_Y, WG_Z, ITEMS and NATIVE.
std::string shape_parameters(const Shape& shape);
/// VECTOR, IN_WORDS and OUT_WORDS, for tile.inc.
std::string vector_parameters(const Algebra& algebra, u64 vector_items);
/// On NVIDIA, caps HIP kernels' registers at twice what a work-item's own items take. Left alone,
/// the compiler goes a few over, and a whole group fewer fits each compute unit.
void limit_registers(ProgramSource& source, const Shape& shape, const DeviceInfo& device,
                     u64 bytes_per_item);

/// The most items that divide `items` and fit one 16-byte access.
u64 vector_items_for(u64 items, ElementType type);

/// An upper bound on the size of the kernels' GroupScratch.
u64 group_scratch_bytes(const Shape& shape, const DeviceInfo& device, ElementType acc);
/// The same for TileScratch and WindowScratch together.
u64 tile_scan_bytes(const Shape& shape, const DeviceInfo& device, ElementType acc,
                    u64 vector_items);
/// The longest chain of operations in group_reduce or group_scan.
u64 group_depth(const Shape& shape, const DeviceInfo& device);
u64 max_waves(const Shape& shape, const DeviceInfo& device);

}  // namespace lockstep
