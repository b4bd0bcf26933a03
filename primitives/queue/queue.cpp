#include "primitives/queue/queue.hpp"

#include <fmt/format.h>

#include "primitives/common/kernel_parameters.hpp"
#include "primitives/common/scratch_layout.hpp"
#include "primitives/tuning/default_shapes.hpp"
#include "primitives/tuning/tuning.hpp"

namespace lockstep {
namespace {

const DefaultShapes queue_defaults("queue", {
                                                {Family::gpu, any_size, "reserve", 256, 0},
                                                {Family::cpu, any_size, "reserve", 16, 0},
                                                {Family::checker, any_size, "reserve", 16, 0},
                                            });

constexpr ElementType record_word = ElementType::u32;

struct Storage {
  Buffer counters;  ///< the records held, and those dropped
  Buffer ids;
  Buffer digests;
  u64 bytes;
};

Storage lay_out(ScratchLayout layout, u64 capacity) {
  return {layout.take(record_word, 2), layout.take(record_word, capacity),
          layout.take(record_word, capacity * Queue::digest_words), layout.bytes_to_ask()};
}

}  // namespace

Queue::Queue(Device& device, const Options& options) : device_(device), options_(options) {
  if (options.capacity > most_records) {
    throw UsageError(fmt::format("a queue holds at most {} records", most_records));
  }
  if (options.mask > ~options.base) throw UsageError("a derived size must fit 32 bits");
  if (options.shape.items.value_or(1) != 1) throw UsageError("a queue takes one item a work-item");
  require_one_dimension("queue", options.shape);
  shape_ =
      resolve_shape(device, {"queue", size_of(record_word), options.capacity, "queue"},
                    options.shape, algorithms, [&](const Shape& shape) {
                      return group_scratch_bytes(shape, device.info(), record_word) + sizeof(u32);
                    });
  const auto program = device.build(
      {.parameters = algebra_parameters({record_word, record_word}) + shape_parameters(shape_),
       .files = {"queue"},
       .group_size = shape_.wg.x,
       .is_checked_as_written = true});
  append_records_ = program->kernel("append_records");
  settle_append_ = program->kernel("settle_append");
  copy_popped_ = program->kernel("copy_popped");
  settle_pop_ = program->kernel("settle_pop");
}

u64 Queue::storage_bytes() const { return lay_out({}, options_.capacity).bytes; }

void Queue::enqueue_clear(const Buffer& storage) {
  device_.fill(lay_out({device_, storage, storage_bytes()}, options_.capacity).counters, 0);
}

void Queue::enqueue_append(const Buffer& storage, const Buffer& ids, const Buffer& digests,
                           u64 limit) {
  const u64 n = ids.count;
  require_prepared_size("queue", n, most_records);
  require_buffer("ids", ids, record_word, n);
  require_buffer("digests", digests, record_word, n * digest_words);
  const Storage held = lay_out({device_, storage, storage_bytes()}, options_.capacity);
  const auto capacity = static_cast<u32>(options_.capacity);
  launch_groups(device_, *append_records_, ceil_div(n, shape_.wg.x), shape_.wg,
                {ids, digests, held.counters, held.ids, held.digests},
                {n, capacity, options_.base, options_.mask, limit});
  launch_groups(device_, *settle_append_, 1, shape_.wg, {held.counters}, {capacity});
}

void Queue::enqueue_pop(const Buffer& storage, u64 k, const Popped& popped) {
  const u64 written = k <= options_.capacity ? k : 0;
  require_buffer("ids", popped.ids, record_word, written);
  require_buffer("digests", popped.digests, record_word, written * digest_words);
  require_buffer("sizes", popped.sizes, record_word, written);
  require_buffer("status", popped.status, record_word, 3);
  const Storage held = lay_out({device_, storage, storage_bytes()}, options_.capacity);
  launch_groups(device_, *copy_popped_, ceil_div(written, shape_.wg.x), shape_.wg,
                {held.counters, held.ids, held.digests, popped.ids, popped.digests, popped.sizes},
                {k, options_.base, options_.mask});
  launch_groups(device_, *settle_pop_, 1, shape_.wg, {held.counters, popped.status}, {k});
}

u64 Queue::read_count(const Buffer& storage) {
  return read_value<u32>(
      device_,
      lay_out({device_, storage, storage_bytes()}, options_.capacity).counters.slice(0, 1));
}

}  // namespace lockstep
