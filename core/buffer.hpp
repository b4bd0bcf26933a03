#pragma once

#include <memory>

#include "core/element_type.hpp"

namespace lockstep {

/// `count` elements of device memory, starting `offset` elements into an allocation. Owns nothing.
struct Buffer {
  void* handle = nullptr;  ///< a `cl_mem`, a HIP device pointer or a host pointer
  ElementType type = ElementType::u8;
  u64 offset = 0;
  u64 count = 0;

  [[nodiscard]] u64 byte_offset() const { return offset * size_of(type); }
  [[nodiscard]] u64 byte_count() const { return count * size_of(type); }

  [[nodiscard]] Buffer slice(u64 first, u64 length) const {
    if (first > count || length > count - first) throw UsageError("slice outside its buffer");
    return {handle, type, offset + first, length};
  }

  /// The same memory as whole elements of `other`.
  [[nodiscard]] Buffer as(ElementType other) const {
    if (byte_offset() % size_of(other) != 0) {
      throw UsageError("the buffer's offset is not aligned for " + name_of(other));
    }
    return {handle, other, byte_offset() / size_of(other), byte_count() / size_of(other)};
  }
};

/// Device memory that is freed with its last copy.
struct Allocation {
  std::shared_ptr<void> handle;
  u64 bytes = 0;

  [[nodiscard]] Buffer buffer(ElementType type = ElementType::u8) const {
    return {handle.get(), type, 0, bytes / size_of(type)};
  }
};

}  // namespace lockstep
