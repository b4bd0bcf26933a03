#include "primitives/scan/scan.hpp"

#include <fmt/format.h>

#include <variant>

#include "primitives/common/look_back.hpp"
#include "primitives/common/plan_support.hpp"
#include "primitives/common/runs.hpp"
#include "primitives/scan/scan_rules.hpp"
#include "primitives/tuning/default_shapes.hpp"
#include "primitives/tuning/tuning.hpp"

namespace lockstep {
namespace {

/// In place, the last group's work delays a larger scan more than the launches that HIP overlaps
/// do.
constexpr u64 few_in_place_bytes = 12 << 20;

// Up to 1 MiB, three_phase is one launch or two, and from a cold cache faster than a single pass.
const DefaultShapes scan_defaults(
    "scan", {
                {Family::hopper, 8 << 10, "three_phase", 128, 64},
                {Family::hopper_opencl, 1 << 20, "single_pass", 256, 64},
                {Family::hopper, 1 << 20, "three_phase", 128, 64},
                {Family::hopper, 4 << 20, "single_pass", 256, 128},
                {Family::hopper, few_in_place_bytes, "single_pass", 256, 192},
                {Family::hopper, few_tiles_bytes, "single_pass", 256, 256},
                {Family::hopper_opencl, any_size, "single_pass", 512, 256, 1, 6 << 20, 4},
                {Family::hopper, any_size, "single_pass", 256, 256, 1, 6 << 20},
                {Family::gpu, any_size, "three_phase", 256, 64},
                {Family::cpu, any_size, "runs", 1, 32},
                {Family::checker, any_size, "three_phase", 64, 32},
            });

constexpr u64 totals_per_item = 4;
/// Aligning to this many items keeps a wave's accesses within the fewest cache lines.
constexpr u64 aligned_items = 32;

TuningKey scan_key(const Algebra& algebra, u64 n) {
  return {"scan", size_of(algebra.acc), n, "scan", algebra.type};
}

u64 local_bytes(const Shape& shape, const DeviceInfo& device, ElementType acc) {
  if (shape.algo == "runs") return 0;
  return tile_scan_bytes(shape, device, acc, vector_items_for(shape.items, acc));
}

}  // namespace

/// The plan in the shape for one size.
class Scan::Sized {
 public:
  Sized(Device& device, const Options& options, u64 size);

  [[nodiscard]] u64 scratch_bytes(u64 n) const;
  void enqueue(const Buffer& in, const Buffer& out, const Buffer& scratch, const Call& call);
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] u64 vector_items() const { return vector_items_for(shape_.items, algebra_.acc); }
  [[nodiscard]] u64 addition_depth(u64 n) const;

 private:
  struct Arguments {
    Buffer in;
    Buffer out;
    u64 tiles;
    Scalar init;
    u32 exclusive;
    Scalar first_exclusive;
    u32 stall_period;
  };

  // The algorithms, each with its kernels.
  struct ThreePhase {
    std::unique_ptr<Kernel> total_tiles;
    std::unique_ptr<Kernel> scan_totals;
    std::unique_ptr<Kernel> scan_tiles;
    std::unique_ptr<Kernel> scan_few_tiles;
  };
  struct ByRuns {
    std::unique_ptr<Kernel> total_runs;
    std::unique_ptr<Kernel> scan_totals;
    std::unique_ptr<Kernel> scan_runs;
  };
  struct SinglePass {
    StatusTables tables;
    std::unique_ptr<Kernel> scan;
    std::unique_ptr<Kernel> finish_claimed;  ///< in place, unless the last group does its work
  };

  void enqueue_with(ThreePhase& own, const Arguments& scan, const Buffer& scratch);
  void enqueue_with(ByRuns& own, const Arguments& scan, const Buffer& scratch);
  void enqueue_with(SinglePass& own, const Arguments& scan, const Buffer& scratch);
  [[nodiscard]] Launch launch_of(u64 groups, bool follows_own_launch) const;
  [[nodiscard]] u64 table_words(u64 tiles) const;

  Device& device_;
  Algebra algebra_;
  bool in_place_;
  Shape shape_;
  std::variant<ThreePhase, ByRuns, SinglePass> algorithm_;
};

Scan::Sized::Sized(Device& device, const Options& options, u64 size)
    : device_(device), algebra_(options.algebra), in_place_(options.in_place) {
  const DeviceInfo& info = device.info();
  require_scannable(info, algebra_);
  require_one_dimension("scan", options.shape);
  shape_ =
      resolve_shape(device, scan_key(algebra_, size), options.shape, algorithms,
                    [&](const Shape& shape) { return local_bytes(shape, info, algebra_.acc); });
  if (shape_.algo == "single_pass") info.require(feature::atomics64, "algo=single_pass");

  const bool has_claims = in_place_ && shape_.algo == "single_pass";
  const u64 tiles = ceil_div(size, shape_.tile()) + 1;
  const bool is_few = has_few_tiles(info, shape_, size, size_of(algebra_.acc)) &&
                      !(in_place_ && info.language == Language::hip &&
                        size * size_of(algebra_.acc) > few_in_place_bytes);
  const std::string parameters = algebra_parameters(algebra_) + shape_parameters(shape_) +
                                 vector_parameters(algebra_, vector_items()) +
                                 look_back_parameters(shape_, info, is_few) +
                                 fmt::format("#define TOTALS_PER_ITEM {}\n#define IN_PLACE {:d}\n",
                                             totals_per_item, has_claims);
  ProgramSource source{parameters, {"scan_" + shape_.algo}, {}, "", shape_.wg.x};
  limit_registers(source, shape_, info, size_of(algebra_.acc));
  const auto program = device.build(source);
  if (shape_.algo == "single_pass") {
    algorithm_ = SinglePass{StatusTables(device, shape_, *program, is_few ? table_words(tiles) : 0),
                            program->kernel("scan_single_pass"),
                            has_claims && !is_few ? program->kernel("finish_claimed") : nullptr};
  } else if (shape_.algo == "runs") {
    algorithm_ = ByRuns{program->kernel("total_runs"), program->kernel("scan_run_totals"),
                        program->kernel("scan_each_run")};
  } else {
    algorithm_ = ThreePhase{program->kernel("total_tiles"), program->kernel("scan_totals"),
                            program->kernel("scan_tiles"), program->kernel("scan_few_tiles")};
  }
}

// In place, the list of claimed tiles follows the status, as in scan_single_pass.inc.
u64 Scan::Sized::table_words(u64 tiles) const {
  return status_table_words(tiles, algebra_.acc) + (in_place_ ? 2 * tiles : 0);
}

u64 Scan::Sized::scratch_bytes(u64 n) const {
  if (std::holds_alternative<SinglePass>(algorithm_)) {
    const u64 words = n == 0 ? 0 : table_words(ceil_div(n, shape_.tile()) + 1);
    return with_room_to_align(words * sizeof(u64));
  }
  const u64 tiles = ceil_div(n, shape_.tile());
  const u64 totals = std::holds_alternative<ByRuns>(algorithm_)
                         ? Runs::most_totals(device_.info(), shape_, n)
                         : tiles;
  return with_room_to_align(totals * size_of(algebra_.acc));
}

void Scan::Sized::enqueue(const Buffer& in, const Buffer& out, const Buffer& scratch,
                          const Call& call) {
  require_scan_buffers(device_, algebra_, in, out, in_place_);
  const auto [init, first_exclusive] = scan_start(algebra_, call.init);
  if (in.count == 0) return;

  const Arguments scan{in,
                       out,
                       ceil_div(in.count, shape_.tile()),
                       init,
                       call.mode == ScanMode::exclusive ? 1U : 0U,
                       first_exclusive,
                       call.stall_period};
  const Buffer aligned = aligned_scratch(device_, scratch, scratch_bytes(in.count));
  std::visit([&](auto& own) { enqueue_with(own, scan, aligned); }, algorithm_);
}

Launch Scan::Sized::launch_of(u64 groups, bool follows_own_launch) const {
  return {{groups}, shape_.wg, follows_own_launch && shape_.path == Path::native};
}

void Scan::Sized::enqueue_with(ThreePhase& own, const Arguments& scan, const Buffer& scratch) {
  const Buffer totals = scratch_as(scratch, algebra_.acc, scan.tiles);
  const bool needs_carries = scan.tiles > 1;
  if (needs_carries) {
    for_each_launch(device_, scan.tiles, shape_.wg.x, [&](u64 first, u64 groups) {
      device_.launch(*own.total_tiles, launch_of(groups, false),
                     {KernelArg::base_of(scan.in), scan.in.offset, scan.in.count, first,
                      KernelArg::base_of(totals), totals.offset});
    });
  }
  const bool are_few = needs_carries && scan.tiles <= shape_.wg.x * totals_per_item;
  if (needs_carries && !are_few) {
    device_.launch(*own.scan_totals, launch_of(1, true),
                   {KernelArg::base_of(totals), totals.offset, scan.tiles, scan.init});
  }
  for_each_launch(device_, scan.tiles, shape_.wg.x, [&](u64 first, u64 groups) {
    device_.launch(are_few ? *own.scan_few_tiles : *own.scan_tiles,
                   launch_of(groups, needs_carries && first == 0),
                   {KernelArg::base_of(scan.in), scan.in.offset, KernelArg::base_of(scan.out),
                    scan.out.offset, scan.in.count, first, KernelArg::base_of(totals),
                    totals.offset, scan.init, scan.exclusive, scan.first_exclusive});
  });
}

void Scan::Sized::enqueue_with(ByRuns& own, const Arguments& scan, const Buffer& scratch) {
  const u64 n = scan.in.count;
  const Runs runs(device_.info(), shape_, n);
  const Buffer totals = scratch_as(scratch, algebra_.acc, runs.count + 1);
  launch_groups(device_, *own.total_runs, runs.groups, shape_.wg, {scan.in, totals},
                {n, runs.length});
  launch_groups(device_, *own.scan_totals, 1, shape_.wg, {totals}, {runs.count, scan.init});
  launch_groups(device_, *own.scan_runs, runs.groups, shape_.wg, {scan.in, scan.out, totals},
                {n, runs.length, scan.exclusive, scan.first_exclusive});
}

void Scan::Sized::enqueue_with(SinglePass& own, const Arguments& scan, const Buffer& scratch) {
  const u64 first_row = shape_.wg.x * vector_items();
  const u64 misalignment = device_.locate(scan.out).offset / size_of(algebra_.acc) % aligned_items;
  const auto head =
      static_cast<u32>(misalignment < first_row ? misalignment : misalignment % vector_items());
  const u64 n = head + scan.in.count;
  const u64 tiles = ceil_div(n, shape_.tile());
  const auto [table, overlaps] =
      own.tables.enqueue_empty(scratch_as(scratch, ElementType::u64, table_words(tiles)),
                               status_table_words(tiles, algebra_.acc), tiles);
  const u32 prefetch_tiles = tiles_to_prefetch(shape_, algebra_.acc);
  launch_groups(
      device_, *own.scan, tiles, shape_.wg, {scan.in, scan.out, table},
      {n, head, scan.init, scan.exclusive, scan.first_exclusive, prefetch_tiles, scan.stall_period},
      overlaps);
  if (!own.finish_claimed || tiles == 1) return;
  const u64 groups =
      std::min({tiles, device_.info().compute_units, device_.max_groups(shape_.wg.x)});
  launch_groups(device_, *own.finish_claimed, groups, shape_.wg, {scan.in, scan.out, table},
                {n, head, scan.exclusive, scan.first_exclusive}, overlaps);
}

u64 Scan::Sized::addition_depth(u64 n) const {
  // Up to a run's total, and along it again.
  if (std::holds_alternative<ByRuns>(algorithm_))
    return 2 * Runs(device_.info(), shape_, n).addition_depth(shape_);
  const u64 tiles = ceil_div(n, shape_.tile());
  const u64 group = group_depth(shape_, device_.info());
  // Up to a tile's total, and back down from its carry.
  const u64 within_tile = 2 * (shape_.items + 2) + group;
  // A look-back adds once for each tile it passes, and once more to publish.
  if (std::holds_alternative<SinglePass>(algorithm_)) return within_tile + 2 * (tiles + 1);
  return within_tile + 2 * totals_per_item + group + ceil_div(tiles, shape_.wg.x * totals_per_item);
}

Scan::Scan(Device& device, const Options& options)
    : versions_(device,
                sizes_to_prepare(device.info(), scan_key(options.algebra, huge_size),
                                 options.typical_size),
                [&](Device& on, u64 size) { return Sized(on, options, size); }) {}

u64 Scan::scratch_bytes(u64 n) const { return versions_.scratch_bytes(n); }

void Scan::enqueue(const Buffer& in, const Buffer& out, const Buffer& scratch, const Call& call) {
  versions_.at(in.count).enqueue(in, out, scratch, call);
}

const Shape& Scan::shape() const { return versions_.largest().shape(); }

u64 Scan::vector_items() const { return versions_.largest().vector_items(); }

u64 Scan::addition_depth(u64 n) const { return versions_.at(n).addition_depth(n); }

bool Scan::is_repeatable() const {
  return std::ranges::none_of(
      versions_.all(), [](const auto& version) { return version->shape().algo == "single_pass"; });
}

}  // namespace lockstep
