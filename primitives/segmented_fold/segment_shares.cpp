#include "primitives/segmented_fold/segment_shares.hpp"

#include <fmt/format.h>

#include "primitives/common/look_back.hpp"
#include "primitives/common/offsets.hpp"

namespace lockstep {

SegmentShares::SegmentShares(Device& device, Shape shape, const Algebra& algebra,
                             ElementType offsets, const std::string& kernels,
                             const std::string& parameters)
    : device_(device), shape_(std::move(shape)), acc_(algebra.acc), offsets_(offsets) {
  require_offset_type(offsets);
  const std::string own =
      fmt::format("typedef {} OFFSET;\n#define ALIGN {}\n", name_of(offsets), alignment());
  ProgramSource source{algebra_parameters(algebra) + shape_parameters(shape_) +
                           vector_parameters(algebra, vector_items_for(shape_.items, acc_)) + own +
                           look_back_parameters(shape_, device.info()) + parameters,
                       {kernels},
                       {},
                       "",
                       shape_.wg.x};
  limit_registers(source, shape_, device.info(), size_of(acc_));
  program_ = device.build(source);
  list_shares_ = kernel("list_shares");
}

u64 SegmentShares::local_bytes(const Shape& shape, const DeviceInfo& device, ElementType acc) {
  return tile_scan_bytes(shape, device, acc, vector_items_for(shape.items, acc)) +
         (ceil_div(shape.tile(), 32) + max_waves(shape, device)) * sizeof(u32);
}

std::unique_ptr<Kernel> SegmentShares::kernel(const std::string& name) const {
  return program_->kernel(name);
}

/// A large tile starts on a cache line, and a smaller one on a vector if it has room to spare.
u64 SegmentShares::alignment() const {
  constexpr u64 line_items = 32;
  const u64 vector = vector_items_for(shape_.items, acc_);
  if (shape_.tile() >= line_items * line_items) return line_items;
  return shape_.tile() >= 4 * vector ? vector : 1;
}

u32 SegmentShares::status_words() const {
  return shape_.algo == "single_pass" ? static_cast<u32>(size_of(acc_) / sizeof(u32)) : 0;
}

SegmentShares::Tables SegmentShares::lay_out(u64 n, u64 segments, ScratchLayout& scratch) const {
  // Each of these groups may have to fold every earlier tail.
  constexpr u64 most_groups = 256;
  const u64 shares = ceil_div(n + segments + 1, shape_.tile() - alignment() + 1);
  const u64 groups = std::clamp<u64>(device_.max_groups(shape_.wg.x), 1, most_groups);
  return {shares,
          std::max(shape_.wg.x, ceil_div(shares, groups)),
          scratch.take(ElementType::u32, 1),
          scratch.take(ElementType::u32, shares + 1),
          scratch.take(acc_, shares),
          scratch.take(acc_, shares),
          scratch.take(acc_, shares),
          scratch.take(ElementType::u64, shares * status_words())};
}

/// The shape's distance is in bytes, of which a share with many offsets has more than a tile.
u32 SegmentShares::prefetch_shares(u64 n, u64 offsets) const {
  const u64 bytes = n * size_of(acc_) + offsets * size_of(offsets_);
  return static_cast<u32>(
      ceil_div(tiles_to_prefetch(shape_, acc_) * (n + offsets) * size_of(acc_), bytes));
}

u64 SegmentShares::scratch_bytes(u64 n, u64 segments) const {
  ScratchLayout layout;
  static_cast<void>(lay_out(n, segments, layout));
  return layout.bytes_to_ask();
}

u64 SegmentShares::addition_depth(u64 n, u64 segments) const {
  ScratchLayout layout;
  const Tables tables = lay_out(n, segments, layout);
  const u64 group = group_depth(shape_, device_.info()) + 1;
  const u64 within_share = 2 * (shape_.items + 1) + group;
  // A look-back adds once for each share it passes, and once more to publish.
  if (status_words() > 0) return 2 * within_share + 2 * (tables.shares + 1);
  // Up to a tail, over the earlier tails, through a chunk, and down from the carry.
  return 2 * within_share + ceil_div(tables.shares, shape_.wg.x) +
         (1 + ceil_div(tables.chunk, shape_.wg.x)) * group;
}

SegmentShares::Tables SegmentShares::prepare_call(u64 n, const Buffer& offsets, const Buffer& out,
                                                  const Buffer& scratch) const {
  require_buffer("offsets", offsets, offsets_, 1);
  require_prepared_size("plan for segments", offsets.count - 1, most_segments);
  if (overlap(device_.locate(offsets), device_.locate(out)))
    throw UsageError("'offsets' may not overlap an output");
  ScratchLayout layout(device_, scratch, scratch_bytes(n, offsets.count - 1));
  return lay_out(n, offsets.count - 1, layout);
}

void SegmentShares::enqueue_listing(const Buffer& offsets, const Buffer& fault,
                                    const Tables& tables) {
  require_buffer("fault", fault, ElementType::u32, 1);
  launch_groups(device_, *list_shares_, tables.shares / shape_.wg.x + 1, shape_.wg,
                {offsets, tables.firsts, fault, tables.status},
                {static_cast<u32>(offsets.count), tables.shares, status_words()});
}

void SegmentShares::launch(Kernel& kernel, u64 groups, std::initializer_list<Buffer> buffers,
                           std::initializer_list<KernelArg> values) {
  launch_groups(device_, kernel, groups, shape_.wg, buffers, values, shape_.path == Path::native);
}

}  // namespace lockstep
