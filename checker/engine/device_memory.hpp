// The memory that kernels may use. program/addresses.hpp says what its addresses mean.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "checker/program/addresses.hpp"

namespace lockstep::checker {

/// One allocation or variable. Its pages cost nothing until they are touched.
class Region {
 public:
  /// The part that a kernel's argument stands for.
  struct View {
    u64 offset = 0;
    u64 bytes = 0;
    std::string name = {};
  };

  [[nodiscard]] bool holds(u64 at, u64 size) const {
    return at - address < bytes && size <= bytes - (at - address);
  }
  /// An address that may reach only this part, or the whole region if it has too many views.
  u64 address_of_view(u64 offset, u64 size, std::string name);

  // Which bytes have been set. All of the host's own memory counts as set.
  /// At least so many of the first bytes are set.
  [[nodiscard]] u64 set_prefix() const { return set_below_.load(std::memory_order_relaxed); }
  /// A quick test, which may also be false if all the bytes before `end` are set.
  [[nodiscard]] bool is_set_below(u64 end) const { return end <= set_prefix(); }
  [[nodiscard]] bool is_set(u64 offset, u64 size) const {
    return is_set_below(offset + size) || has_bits(offset, size);
  }
  /// Several threads may mark different bytes at once.
  void mark(u64 offset, u64 size, bool as_set);
  /// Speeds up `is_set` after bytes were marked. No launch may be running.
  void catch_up();
  /// A bit for each byte, or null if all count as set.
  [[nodiscard]] u64* set_bits() const { return set_bits_; }

  // For the host. Unset bytes read as `poison`.
  void write(u64 offset, std::span<const std::byte> from);
  void fill(u64 offset, u64 size, std::span<const std::byte> pattern);
  /// Returns whether all the bytes were set.
  bool read(u64 offset, std::span<std::byte> to) const;
  /// Unset bytes stay unset.
  void copy_from(const Region& source, u64 from, u64 to, u64 size);

  u64 address = 0;
  u64 bytes = 0;
  std::byte* data = nullptr;  ///< null once it is freed
  /// Such as "device memory allocated at main.hip:7". Only a finding asks.
  std::function<std::string()> describe;
  bool is_read_only = false;  ///< for kernels
  bool is_write_only = false;
  bool is_constant = false;     ///< a GPU reads it through a cache of its own
  bool is_from_kernel = false;  ///< by `malloc` or `new`
  u64 margin = 0;  ///< of memory on the host: the bytes on either side that are no one else's
  u8 poison = 0xdb;
  std::vector<View> views;
  u64 written_in = 0;       ///< the number of the latest launch that may write it
  u32* saved_in = nullptr;  ///< for each page, the Journal's mark

 private:
  friend class DeviceMemory;

  [[nodiscard]] bool has_bits(u64 offset, u64 size) const;

  std::shared_ptr<std::byte> storage_;
  u64* set_bits_ = nullptr;
  std::atomic<u64> set_below_ = 0;  ///< every byte before this one is set
};

class DeviceMemory {
 public:
  static constexpr u64 page_bytes = 4096;
  /// The most that all allocations may take together.
  static u64 capacity();

  /// It starts unset. Null if there is no room.
  Region* allocate(u64 bytes, std::function<std::string()> describe);
  /// Lets kernels use memory that the host has, at the host's address.
  Region& adopt(void* begin, u64 bytes, std::function<std::string()> describe);
  /// The region stays known for long, so that a later use is explained by its `describe`.
  void release(Region& region);
  /// Undoes `release` of what `allocate` gave, and leaves it unset. False if there is no room.
  bool renew(Region& region);
  /// For adopted memory whose addresses the host will use again.
  void disown(const Region& region) { on_host_.erase(region.address); }

  /// The region that the address belongs to, though it may be freed or lie some way off. Or null.
  [[nodiscard]] Region* find(u64 address) const {
    const u64 number = window_of(address) - first_allocation;
    return number < on_device_.size() ? on_device_[number].get() : find_on_host(address);
  }
  [[nodiscard]] u64 used_bytes() const { return used_bytes_; }
  [[nodiscard]] bool has_host_memory() const { return on_host_.size() > freed_on_host_.size(); }

 private:
  static constexpr u64 first_allocation = first_window + static_cast<u64>(Zone::count);

  bool give_storage(Region& region);
  [[nodiscard]] Region* find_on_host(u64 address) const;

  std::vector<std::unique_ptr<Region>> on_device_;  ///< by window
  std::deque<u64> freed_windows_;
  std::map<u64, Region> on_host_;
  std::deque<u64> freed_on_host_;
  u64 used_bytes_ = 0;
};

}  // namespace lockstep::checker
