#include "primitives/bwt/bwt.hpp"

#include <fmt/format.h>

#include "primitives/tuning/default_shapes.hpp"
#include "primitives/tuning/tuning.hpp"

namespace lockstep {
namespace {

const DefaultShapes bwt_defaults("bwt", {
                                            {Family::gpu, any_size, "doubling", 256, 32},
                                            {Family::cpu, any_size, "doubling", 8, 128},
                                            {Family::checker, small_on_checker, "doubling", 8, 32},
                                            {Family::checker, any_size, "doubling", 64, 32},
                                        });

constexpr ElementType sort_word = ElementType::u64;
constexpr ElementType position = ElementType::u32;
/// The words of text crowd together, and a larger window would leave them less room for ranks.
constexpr u64 largest_leaf = 2048;
constexpr u64 most_slots = u64{1} << 30U;
/// Up to this many suffixes, launching for all of them costs less than waiting to learn how many
/// are tied.
constexpr u64 few_suffixes = 1 << 22;

/// One in 256 is equal in random bytes, and about one in 15 in text.
constexpr u32 sampled_pairs = 1024;

u32 bytes_in_word(u32 length_bits) { return (64 - length_bits) / 8; }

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
  Buffer slots;
  Buffer first_words;  ///< for a radix sort, in the memory of those two
  Buffer starts;
  Buffer ranges;
  Buffer totals;
  Buffer chunk;
  Buffer scan;
  Buffer sort;
  Buffer first_sort;  ///< in the memory of `spare` and `sort`
  Buffer tied;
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
  if (options_.batch == 1)
    first_sort_.emplace(device,
                        RadixSort::Options{.type = sort_word,
                                           .values = {},
                                           .is_descending = false,
                                           .most_items = options.largest_buffer + 1,
                                           .shape = {.path = shape_.path},
                                           .has_first_pass = true},
                        options.largest_buffer + 1);
  // One more than the largest buffer needs, so that a size beyond it is seen and refused.
  const u64 least = options.largest_buffer + 2;
  const u64 bytes = std::min(options.bytes_in_flight, options.largest_buffer * options_.batch);
  capacity_ = std::clamp(bytes + options_.batch, least, most_slots);
  const u64 room = std::min(info.max_buffer_bytes, info.memory_bytes / 2) / 8 * 7;
  while (capacity_ > least && scratch_bytes() > room)
    capacity_ = std::max(least, capacity_ / 4 * 3);

  // A large buffer's ranks are written all over, so its lists must not push them from the cache.
  const bool is_streaming = first_sort_ && options.largest_buffer > few_suffixes;
  const Algebra pairs = sum_and_maximum();
  const auto program = device.build(
      {.parameters =
           algebra_parameters(pairs) + shape_parameters(shape_) + vector_parameters(pairs, 1) +
           fmt::format("#define WINDOW {}\n#define TRIPLING_BITS {}\n#define SAMPLED_PAIRS {}\n"
                       "#define IS_LONE {:d}\n#define STREAMING {:d}\n",
                       window(), tripling_bits(), sampled_pairs, first_sort_.has_value(),
                       is_streaming),
       .files = {"bwt"},
       .group_size = shape_.wg.x,
       .is_checked_as_written = true});
  plan_chunk_ = program->kernel(first_sort_ ? "plan_lone" : "plan_chunk");
  remake_words_ = program->kernel("remake_words");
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
  const u64 ranges = std::max(buffers, ceil_div(capacity_, window()) + 1);
  const u64 tiles = ceil_div(capacity_, shape_.tile());
  const u64 sort_bytes = sort_.ranges_scratch_bytes(capacity_, ranges);
  const u64 spare_bytes = capacity_ * size_of(sort_word);
  const Buffer words = scratch.take(sort_word, capacity_);
  const Buffer pairs = scratch.take(position, 2 * capacity_);
  const Buffer sorts = scratch.take(
      ElementType::u8,
      std::max(spare_bytes + sort_bytes, first_sort_ ? first_sort_->scratch_bytes(capacity_) : 0));
  return {.words = words,
          .spare = sorts.slice(0, spare_bytes).as(sort_word),
          .ranks = pairs.slice(0, capacity_),
          .slots = pairs.slice(capacity_, capacity_),
          .first_words = pairs.as(sort_word),
          .starts = scratch.take(position, buffers + 1),
          .ranges = scratch.take(sort_word, 2 * ranges),
          .totals = scratch.take(sort_word, tiles),
          .chunk = scratch.take(position, sizeof(Chunk) / sizeof(u32)),
          .scan = scratch.take(ElementType::u8, scan_.scratch_bytes(tiles)),
          .sort = sorts.slice(spare_bytes, sort_bytes),
          .first_sort = sorts,
          .tied = scratch.take(position, 1)};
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
    const Batch left = batch.part(done, buffers - done);
    if (first_sort_) {
      launch_groups(device_, *plan_chunk_, 1, shape_.wg,
                    {left.in, left.sizes, tables.starts, tables.chunk}, {static_cast<u32>(most)});
    } else {
      launch_groups(device_, *plan_chunk_, 1, shape_.wg,
                    {left.sizes, tables.starts, tables.ranges, tables.chunk},
                    {static_cast<u32>(std::min(buffers - done, tables.starts.count - 1)),
                     static_cast<u32>(capacity_), static_cast<u32>(most)});
    }
    const auto chunk = read_value<Chunk>(device_, tables.chunk);
    if (chunk.largest > most) {
      throw UsageError(
          fmt::format("a buffer is larger than the {} bytes that this batch has room for", most));
    }
    transform(batch.part(done, chunk.buffers), chunk, tables);
    done += chunk.buffers;
  }
}

u32 Bwt::sort_first_words(const Batch& batch, const Chunk& chunk, u32 bits, Tables& tables) {
  const u64 tiles = ceil_div(chunk.slots, shape_.tile());
  const Buffer words = tables.words.slice(0, chunk.slots);
  const auto make_words = [&](const Buffer& made, u32 unused_bits, u32 skipped) {
    launch_groups(device_, *make_words_, tiles, shape_.wg, {batch.in, tables.starts, made},
                  {batch.stride, chunk.buffers, chunk.slots, unused_bits, skipped});
  };
  if (!first_sort_) {
    make_words(words, bits, 0);
    sort_.enqueue_ranges(words, tables.ranges.slice(0, 2 * u64{chunk.buffers}), tables.spare,
                         tables.sort);
    return 1;
  }
  const u32 depth = bytes_in_word(bits);
  const Buffer made = tables.first_words.slice(0, chunk.slots);
  const auto sort = [&] {
    first_sort_->enqueue({made, words, made, words}, tables.first_sort, 8 - depth);
  };
  const auto remake_words = [&](const Buffer& remade, u32 skipped) {
    launch_groups(device_, *remake_words_, tiles, shape_.wg,
                  {batch.in, words, remade, tables.slots},
                  {chunk.slots, bits, 64 - 8 * depth, skipped});
  };
  const bool is_like_text = chunk.equal_pairs > sampled_pairs / 64;
  make_words(made, 64 - 8 * depth, is_like_text ? depth : 0);
  sort();
  if (!is_like_text) return 1;
  remake_words(made, 0);
  sort();
  remake_words(tables.spare, depth);
  std::swap(tables.words, tables.spare);
  return 2;
}

void Bwt::transform(const Batch& batch, const Chunk& chunk, Tables tables) {
  const Extent& wg = shape_.wg;
  const u32 bits = std::max<u32>(8, std::bit_width(chunk.largest));
  const u32 first_sorts = sort_first_words(batch, chunk, bits, tables);
  u32 depth = first_sorts * bytes_in_word(bits);
  u32 count = chunk.slots;
  const auto tiles = [&] { return ceil_div(count, shape_.tile()); };
  const auto scan_totals = [&] {
    const Buffer totals = tables.totals.slice(0, tiles());
    scan_.enqueue(totals, totals, tables.scan, {});
  };
  const auto keep_only = [&](u32 tied) {
    // Tied suffixes are longer than the depth, so only a faulty device gets here.
    if (tied > count || (tied > 0 && depth >= chunk.largest))
      throw DeviceError("bwt's suffixes stay tied for ever");
    count = tied;
  };

  for (u32 padded = depth; count > 0; padded = 0, depth *= bits <= tripling_bits() ? 3 : 2) {
    const u32 has_marks = padded == 0 || first_sorts > 1 ? 1 : 0;
    launch_groups(device_, *finish_untied_, tiles(), wg,
                  {tables.words, tables.slots, tables.starts, tables.totals, batch.in, batch.out,
                   batch.primary},
                  {batch.stride, batch.out_stride, chunk.buffers, count, bits, padded, has_marks});
    scan_totals();
    const u32 listed = count;
    if (count > few_suffixes)
      keep_only(
          static_cast<u32>(read_value<u64>(device_, tables.totals.slice(tiles() - 1, 1)) >> 32U));
    if (count == 0) return;

    launch_groups(device_, *keep_tied_, ceil_div(listed, shape_.tile()), wg,
                  {tables.words, tables.slots, tables.starts, tables.totals, tables.ranks,
                   tables.spare, tables.tied},
                  {chunk.buffers, listed, bits, padded, has_marks});
    launch_groups(device_, *rank_words_, tiles(), wg,
                  {tables.spare, tables.tied, tables.slots, tables.starts, tables.totals,
                   tables.ranks, tables.words},
                  {chunk.buffers, bits, depth});
    scan_totals();
    // The last is empty, and so tells where the list ends.
    const u64 windows = ceil_div(count, window()) + 1;
    launch_groups(device_, *list_windows_, ceil_div(windows, wg.x), wg,
                  {tables.spare, tables.tied, tables.totals, tables.ranges},
                  {static_cast<u32>(windows)});
    keep_only(sort_.enqueue_ranges(tables.words.slice(0, count),
                                   tables.ranges.slice(0, 2 * windows), tables.spare, tables.sort));
  }
}

}  // namespace lockstep
