#pragma once

#include <array>
#include <string_view>

#include "primitives/shape.hpp"

namespace lockstep {

/// A bounded queue of records, each a u32 id and a digest of 32 bytes, that stays on the device.
/// Its `storage` is the caller's, may start at any address, and must be cleared first.
///
///     Queue queue(device, {.capacity = 4096});
///     const Allocation storage = device.allocate(queue.storage_bytes());
///     queue.enqueue_clear(storage.buffer());
///     queue.enqueue_append(storage.buffer(), ids, digests, limit);
class Queue {
 public:
  static constexpr std::array<std::string_view, 1> algorithms = {"reserve"};
  static constexpr u64 digest_words = 8;                    ///< of u32
  static constexpr u64 most_records = (u64{1} << 31U) - 1;  ///< in the queue, and in one append
  struct Options {
    u64 capacity = 0;
    /// A record's derived size is `base + (the first u32 of its digest & mask)`.
    u32 base = 147253;
    u32 mask = 0xfffff;
    ShapeRequest shape = {};
  };
  /// Where a pop writes, all as u32. `status` gets three counts: the records taken, those left, and
  /// those that appends have dropped since the queue was cleared, which stops at 2^32 - 1.
  struct Popped {
    Buffer ids;
    Buffer digests;
    Buffer sizes;
    Buffer status;
  };

  Queue(Device& device, const Options& options);

  [[nodiscard]] u64 storage_bytes() const;
  void enqueue_clear(const Buffer& storage);
  /// Adds, in any order, the records whose derived size is below `limit`, as far as they fit.
  void enqueue_append(const Buffer& storage, const Buffer& ids, const Buffer& digests, u64 limit);
  /// Takes the last `k` records, or none if there are fewer.
  void enqueue_pop(const Buffer& storage, u64 k, const Popped& popped);
  /// Waits for the queued work.
  u64 read_count(const Buffer& storage);

  [[nodiscard]] const Shape& shape() const { return shape_; }

 private:
  Device& device_;
  Options options_;
  Shape shape_;
  std::unique_ptr<Kernel> append_records_;
  std::unique_ptr<Kernel> settle_append_;
  std::unique_ptr<Kernel> copy_popped_;
  std::unique_ptr<Kernel> settle_pop_;
};

}  // namespace lockstep
