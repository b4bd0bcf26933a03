#pragma once

#include "checker/engine/job.hpp"

namespace lockstep::checker {

enum class Space : u8 { shared, global, own };

/// A shared variable, the dynamic shared memory, or a `local` argument.
struct Window {
  u64 offset = 0;  ///< in a group's shared memory
  u64 bytes = 0;
  std::string name = {};
};

/// Where the bytes of an access are.
struct Place {
  static constexpr u64 unwatched = ~u64{0};

  std::byte* data = nullptr;  ///< null if the access is out of bounds
  u8* taints = nullptr;       ///< one for each byte. Global memory holds only good values
  /// Its position among the bytes of its space that may be raced for.
  u64 watched = unwatched;
  Space space = Space::global;
  u8* is_written = nullptr;  ///< as in Region
};

/// What each address of a launch means.
class MemoryMap {
 public:
  /// A region, and where its bytes start among the watched ones.
  struct Mapped : Region {
    u64 watched = Place::unwatched;
    bool may_be_written = false;
  };

  explicit MemoryMap(const Job& job);

  [[nodiscard]] const Window* window_at(u64 address) const {
    const u64 number = (address - first_shared_address) >> window_bits;
    return number < windows_.size() ? &windows_[number] : nullptr;
  }
  static u64 offset_in_window(u64 address) {
    return (address & ((u64{1} << window_bits) - 1)) - (u64{1} << (window_bits - 1));
  }
  /// What the compiler saw the address come from, or null.
  [[nodiscard]] const Mapped* origin_of(const Site& site) const {
    return site.object < by_object_.size() ? by_object_[site.object] : nullptr;
  }
  /// The region that the access should lie in. It may lie elsewhere, and this may be null.
  [[nodiscard]] const Mapped* region_for(const Site& site, u64 address) const {
    const Mapped* origin = origin_of(site);
    return origin != nullptr ? origin : span_at(address);
  }
  [[nodiscard]] const std::vector<Mapped>& regions() const { return regions_; }
  /// Such as "'tile'", for an address that is in bounds.
  [[nodiscard]] std::string name_at(const Site& site, u64 address) const;

  [[nodiscard]] u64 shared_bytes() const { return shared_bytes_; }
  [[nodiscard]] u64 watched_global_bytes() const { return watched_bytes_; }
  [[nodiscard]] u64 global_bytes() const { return global_bytes_; }

 private:
  void lay_out_shared(const Job& job);
  void list_regions(const Job& job);
  void join_overlaps();
  [[nodiscard]] const Mapped* span_at(u64 address) const;

  std::vector<Window> windows_;
  std::vector<Mapped> regions_;
  std::vector<Mapped> spans_;  ///< the regions with overlapping ones joined, by address
  std::vector<const Mapped*> by_object_;
  u64 shared_bytes_ = 0;
  u64 watched_bytes_ = 0;
  u64 global_bytes_ = 0;
};

}  // namespace lockstep::checker
