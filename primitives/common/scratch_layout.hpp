#pragma once

#include "primitives/common/plan_support.hpp"

namespace lockstep {

/// Cuts a plan's scratch into buffers, each at a multiple of 8 bytes. The same calls on a layout
/// with no scratch measure how much is needed.
class ScratchLayout {
 public:
  ScratchLayout() = default;
  /// Throws a UsageError if `scratch` is misaligned, or smaller than `bytes`.
  ScratchLayout(const Buffer& scratch, u64 bytes)
      : whole_(scratch_as(scratch, ElementType::u64, ceil_div(bytes, sizeof(u64)))) {}
  /// For the caller's scratch, at any address. `asked` is what `bytes_to_ask` gave.
  ScratchLayout(const Device& device, const Buffer& scratch, u64 asked)
      : whole_(aligned_scratch(device, scratch, asked).as(ElementType::u64)) {}

  Buffer take(ElementType type, u64 count) {
    const Buffer part{whole_.handle, ElementType::u64, whole_.offset + words_,
                      ceil_div(count * size_of(type), sizeof(u64))};
    words_ += part.count;
    return part.as(type).slice(0, count);
  }

  [[nodiscard]] u64 bytes() const { return words_ * sizeof(u64); }
  [[nodiscard]] u64 bytes_to_ask() const { return with_room_to_align(bytes()); }

 private:
  Buffer whole_;
  u64 words_ = 0;
};

}  // namespace lockstep
