#include "primitives/bwt.hpp"

#include <fmt/format.h>

#include "primitives/tuning/default_shapes.hpp"
#include "primitives/tuning/tuning.hpp"

namespace lockstep {
namespace {

const DefaultShapes bwt_defaults("bwt", {
                                            {Family::gpu, any_size, "doubling", 256, 32},
                                            {Family::cpu, any_size, "doubling", 8, 128},
                                            {Family::checker, any_size, "doubling", 8, 32},
                                        });

constexpr ElementType sort_word = ElementType::u64;
constexpr ElementType position = ElementType::u32;
/// The words of text crowd together, and a larger window would leave them less room for ranks.
constexpr u64 largest_leaf = 2048;
constexpr u64 most_slots = u64{1} << 30U;

Algebra sum_and_maximum() {
  return {sort_word, sort_word, Op::add, Transform::identity,
          CustomOperator{"(u64)min((u32)(a >> 32) + (u32)(b >> 32), 0x7fffffffu) << 32 | "
                         "max((u32)a, (u32)b)",
                         {sort_word, 0}}};
}

Shape shape_for(Device& device, const Bwt::Options& options) {
  Bwt::require_sound(options);
  Shape shape = resolve_shape(device,
                              {"bwt", size_of(sort_word),
                               saturating_multiply(options.largest_buffer, options.batch), "bwt"},
                              options.shape, Bwt::algorithms, [&](const Shape& tried) {
                                return tile_scan_bytes(tried, device.info(), sort_word, 1);
                              });
  shape.items = std::min(shape.items, Bwt::most_items);
  return shape;
}

}  // namespace

void Bwt::require_sound(const Options& options) {
  if (options.largest_buffer > most_bytes) {
    throw UsageError(fmt::format("bwt takes buffers of up to {} bytes, not {}", most_bytes,
                                 options.largest_buffer));
  }
  if (options.shape.items > most_items) {
    throw UsageError(fmt::format("bwt takes at most {} items", most_items));
  }
  require_one_dimension("bwt", options.shape);
}

Bwt::Batch Bwt::Batch::part(u64 first, u64 count) const {
  const auto from = [](const Buffer& bytes, u64 begin) {
    return bytes.slice(begin, bytes.count - begin);
  };
  return {from(in, first * stride),      stride,     sizes.slice(first, count),
          from(out, first * out_stride), out_stride, primary.slice(first, count)};
}

struct Bwt::Tables {
  Buffer words;
  Buffer spare;  ///< the sort's, and between sorts the list of tied suffixes
  Buffer ranks;
  std::array<Buffer, 2> slots;
  Buffer starts;
  Buffer ranges;
  Buffer totals;
  Buffer chunk;
  Buffer scan;
  Buffer sort;
};

Bwt::Bwt(Device& device, const Options& options)
    : device_(device),
      options_(options),
      shape_(shape_for(device, options)),
      sort_(device,
            {.type = sort_word, .shape = {.path = shape_.path}, .largest_leaf = largest_leaf}),
      scan_(device, {sum_and_maximum(), true, 1 << 16, {.path = shape_.path}}) {
  const DeviceInfo& info = device.info();
  options_.batch = std::clamp<u64>(options.batch, 1, most_slots);
  // One more than the largest buffer needs, so that a size beyond it is seen and refused.
  const u64 least = options.largest_buffer + 2;
  const u64 bytes = std::min(options.bytes_in_flight, options.largest_buffer * options_.batch);
  capacity_ = std::clamp(bytes + options_.batch, least, most_slots);
  const u64 room = std::min(info.max_buffer_bytes, info.memory_bytes / 2) / 8 * 7;
  while (capacity_ > least && scratch_bytes() > room)
    capacity_ = std::max(least, capacity_ / 4 * 3);

  const Algebra pairs = sum_and_maximum();
  const auto program = device.build(
      {algebra_parameters(pairs) + shape_parameters(shape_) + vector_parameters(pairs, 1) +
           fmt::format("#define WINDOW {}\n#define TRIPLING_BITS {}\n", window(), tripling_bits()),
       {"bwt"},
       {},
       "",
       shape_.wg.x,
       true});
  plan_chunk_ = program->kernel("plan_chunk");
  make_words_ = program->kernel("make_words");
  finish_untied_ = program->kernel("finish_untied");
  keep_tied_ = program->kernel("keep_tied");
  rank_words_ = program->kernel("rank_words");
  list_windows_ = program->kernel("list_windows");
}

u64 Bwt::window() const {
  // The rest of a leaf is for the last group, which ends outside the window.
  return sort_.leaf_size() - sort_.leaf_size() / 4;
}

u64 Bwt::tripling_bits() const { return (64 - std::bit_width((window() - 1) / 2)) / 3; }

Bwt::Tables Bwt::lay_out(ScratchLayout& scratch) const {
  const u64 buffers = std::min(options_.batch, capacity_);
  const u64 ranges = std::max(buffers, ceil_div(capacity_, window()));
  const u64 tiles = ceil_div(capacity_, shape_.tile());
  return {.words = scratch.take(sort_word, capacity_),
          .spare = scratch.take(sort_word, capacity_),
          .ranks = scratch.take(position, capacity_),
          .slots = {scratch.take(position, capacity_), scratch.take(position, capacity_)},
          .starts = scratch.take(position, buffers + 1),
          .ranges = scratch.take(sort_word, 2 * ranges),
          .totals = scratch.take(sort_word, tiles),
          .chunk = scratch.take(position, sizeof(Chunk) / sizeof(u32)),
          .scan = scratch.take(ElementType::u8, scan_.scratch_bytes(tiles)),
          .sort = scratch.take(ElementType::u8, sort_.ranges_scratch_bytes(capacity_, ranges))};
}

u64 Bwt::scratch_bytes() const {
  ScratchLayout scratch;
  static_cast<void>(lay_out(scratch));
  return scratch.bytes_to_ask();
}

void Bwt::enqueue(const Batch& batch, const Buffer& scratch) {
  const u64 buffers = batch.sizes.count;
  require_buffer("sizes", batch.sizes, position, buffers);
  require_buffer("primary", batch.primary, position, buffers);
  if (buffers == 0) return;
  const u64 last_in = saturating_multiply(buffers - 1, batch.stride);
  const u64 last_out = saturating_multiply(buffers - 1, batch.out_stride);
  require_buffer("in", batch.in, ElementType::u8, last_in);
  require_buffer("out", batch.out, ElementType::u8, saturating_add(last_out, 1));
  require_apart(device_, batch.in, batch.out);
  if (buffers > 1 && batch.out_stride == 0) throw UsageError("out_stride must be at least 1");
  u64 most =
      std::min({options_.largest_buffer, batch.in.count - last_in, batch.out.count - last_out - 1});
  if (buffers > 1) most = std::min(most, batch.out_stride - 1);

  ScratchLayout layout(device_, scratch, scratch_bytes());
  const Tables tables = lay_out(layout);
  for (u64 done = 0; done < buffers;) {
    launch_groups(
        device_, *plan_chunk_, 1, shape_.wg,
        {batch.sizes.slice(done, buffers - done), tables.starts, tables.ranges, tables.chunk},
        {static_cast<u32>(std::min(buffers - done, tables.starts.count - 1)),
         static_cast<u32>(capacity_), static_cast<u32>(most)});
    const auto chunk = read_value<Chunk>(device_, tables.chunk);
    if (chunk.largest > most) {
      throw UsageError(
          fmt::format("a buffer is larger than the {} bytes that this batch has room for", most));
    }
    transform(batch.part(done, chunk.buffers), chunk, tables);
    done += chunk.buffers;
  }
}

void Bwt::transform(const Batch& batch, const Chunk& chunk, const Tables& tables) {
  const Extent& wg = shape_.wg;
  const u32 bits = std::max<u32>(8, std::bit_width(chunk.largest));
  const u32 first_depth = (64 - bits) / 8;
  u32 depth = first_depth;
  u32 count = chunk.slots;
  u64 ranges = chunk.buffers;
  const auto tiles = [&] { return ceil_div(count, shape_.tile()); };
  const auto scan_totals = [&] {
    const Buffer totals = tables.totals.slice(0, tiles());
    scan_.enqueue(totals, totals, tables.scan, {});
  };
  launch_groups(device_, *make_words_, tiles(), wg, {batch.in, tables.starts, tables.words},
                {batch.stride, chunk.buffers, count, bits});

  for (u32 round = 0;; ++round) {
    const u32 padded = round == 0 ? first_depth : 0;
    const Buffer& slots = tables.slots.at(round % 2);
    const Buffer& next_slots = tables.slots.at((round + 1) % 2);
    sort_.enqueue_ranges(tables.words.slice(0, count), tables.ranges.slice(0, 2 * ranges),
                         tables.spare, tables.sort);
    launch_groups(
        device_, *finish_untied_, tiles(), wg,
        {tables.words, slots, tables.starts, tables.totals, batch.in, batch.out, batch.primary},
        {batch.stride, batch.out_stride, chunk.buffers, count, bits, padded});
    scan_totals();
    const auto tied =
        static_cast<u32>(read_value<u64>(device_, tables.totals.slice(tiles() - 1, 1)) >> 32U);
    if (tied == 0) return;
    // Tied suffixes are longer than the depth, so only a faulty device gets here.
    if (depth >= chunk.largest || tied > count)
      throw DeviceError("bwt's suffixes stay tied for ever");

    launch_groups(
        device_, *keep_tied_, tiles(), wg,
        {tables.words, slots, tables.starts, tables.totals, tables.ranks, tables.spare, next_slots},
        {chunk.buffers, count, bits, padded});
    count = tied;
    launch_groups(
        device_, *rank_words_, tiles(), wg,
        {tables.spare, next_slots, tables.starts, tables.totals, tables.ranks, tables.words},
        {chunk.buffers, count, bits, depth});
    depth *= bits <= tripling_bits() ? 3 : 2;
    scan_totals();
    ranges = ceil_div(count, window());
    launch_groups(device_, *list_windows_, ceil_div(ranges, wg.x), wg,
                  {tables.spare, tables.totals, tables.ranges}, {count});
  }
}

}  // namespace lockstep
