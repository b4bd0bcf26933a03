#pragma once

#include <map>

#include "checker/engine/job.hpp"
#include "checker/runtime/call_stack.hpp"

namespace lockstep::checker {

/// The memory that a program's kernels may use. No address is given out twice, wide gaps lie
/// between allocations, and the host cannot reach device memory, so every stray address can be
/// explained.
class Allocations {
 public:
  enum class Kind : u8 { device, pinned, managed, registered, variable };
  struct Block {
    Region region;
    Kind kind;
    CallStack made;
    CallStack freed = {};
    std::shared_ptr<void> storage = {};

    /// Such as "device memory allocated at main.hip:7".
    [[nodiscard]] std::string describe() const;
  };

  /// It starts as poison. Null if the host has no room.
  void* allocate(Kind kind, u64 bytes);
  /// Memory that lives elsewhere: a registered range, or a module's variable.
  void adopt(Kind kind, const void* begin, u64 bytes, const std::string& name);
  void release(const Block& block, const CallStack& call);

  /// The living block that holds this address, or that ends at it.
  [[nodiscard]] const Block* find(const void* address) const;
  /// Whether this is among the addresses that `allocate` gives out, or in a gap between them.
  [[nodiscard]] bool is_ours(const void* address) const;
  /// For bytes that no living block holds. Empty if a kernel's own variables may explain them.
  [[nodiscard]] std::optional<LostAddress> explain(u64 address, u64 bytes) const;

  [[nodiscard]] const std::map<u64, Block>& living() const { return living_; }
  [[nodiscard]] u64 used_bytes() const { return used_bytes_; }

 private:
  /// Far from a program's code, heap, libraries and stack.
  static constexpr u64 first_address = u64{1} << 44U;
  static constexpr u64 gap = 4 << 20;

  std::map<u64, Block> living_;
  std::map<u64, Block> freed_;
  u64 next_address_ = first_address + gap;
  u64 used_bytes_ = 0;
};

}  // namespace lockstep::checker
