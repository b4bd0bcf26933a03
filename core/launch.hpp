#pragma once

#include <array>
#include <string>
#include <string_view>

#include "core/buffer.hpp"
#include "core/scalar.hpp"
#include "support/arithmetic.hpp"

namespace lockstep {

/// A size in up to three dimensions.
struct Extent {
  u64 x = 1;
  u64 y = 1;
  u64 z = 1;

  [[nodiscard]] u64 total() const { return saturating_multiply(saturating_multiply(x, y), z); }
  [[nodiscard]] std::array<u64, 3> sizes() const { return {x, y, z}; }
  /// Such as "256" or "16x4".
  [[nodiscard]] std::string text() const;
  static Extent parse(std::string_view text);

  bool operator==(const Extent&) const = default;
};

struct Launch {
  Extent groups;
  Extent group_size;
  /// The kernel may start before the previous one ends, and calls `await_previous_launch()`
  /// before it touches what that one writes. Only a hint.
  bool overlaps_previous = false;
  u64 dynamic_shared_bytes = 0;  ///< for HIP's `extern __shared__`
};

struct KernelArg {
  enum class Kind : u8 { value, pointer, local };

  KernelArg() = default;
  KernelArg(Scalar scalar) : value(scalar) {}
  KernelArg(u64 number) : value{ElementType::u64, number} {}
  KernelArg(u32 number) : value{ElementType::u32, number} {}

  /// A pointer to the buffer's first element, which must meet the device's `view_alignment`.
  static KernelArg start_of(const Buffer& buffer) {
    KernelArg argument(u64{0});
    argument.kind = Kind::pointer;
    argument.buffer = buffer;
    return argument;
  }

  /// A pointer to the buffer's allocation. The kernel adds the offset, passed separately.
  static KernelArg base_of(const Buffer& buffer) {
    return start_of({buffer.handle, buffer.type, 0, buffer.offset + buffer.count});
  }

  /// An OpenCL `local` pointer argument.
  static KernelArg local_memory(u64 bytes) {
    KernelArg argument(bytes);
    argument.kind = Kind::local;
    return argument;
  }

  Kind kind = Kind::value;
  Scalar value;
  Buffer buffer;
};

}  // namespace lockstep
