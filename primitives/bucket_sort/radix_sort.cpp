#include "primitives/bucket_sort/radix_sort.hpp"

#include <fmt/format.h>

#include "primitives/bucket_sort/radix_tile.hpp"
#include "primitives/common/kernel_parameters.hpp"
#include "primitives/common/key_order.hpp"
#include "primitives/common/look_back.hpp"
#include "primitives/common/runs.hpp"
#include "primitives/tuning/default_shapes.hpp"
#include "primitives/tuning/tuning.hpp"

namespace lockstep {
namespace {

const DefaultShapes radix_defaults("radix",
                                   {
                                       {Family::hopper, 1 << 20, "radix", 256, 64},
                                       {Family::hopper, 16 << 20, "radix", 256, 96},
                                       {Family::hopper, 128 << 20, "radix", 256, 160, 1, 0, 4},
                                       {Family::hopper, any_size, "radix", 256, 176, 1, 0, 4},
                                       {Family::hopper, any_size, "radix", 320, 144},
                                       {Family::gpu, any_size, "radix", 256, 48},
                                       {Family::cpu, any_size, "runs", 1, 32},
                                       {Family::checker, any_size, "radix", 64, 32},
                                   });
const DefaultShapes radix_pairs_defaults("radix_pairs",
                                         {
                                             {Family::hopper, 2 << 20, "radix", 256, 56},
                                             {Family::hopper, 16 << 20, "radix", 384, 64, 1, 0, 4},
                                             {Family::hopper, 16 << 20, "radix", 256, 96},
                                             {Family::hopper, 40 << 20, "radix", 384, 80},
                                             {Family::hopper, any_size, "radix", 256, 176},
                                             {Family::gpu, any_size, "radix", 256, 48},
                                             {Family::cpu, any_size, "runs", 1, 32},
                                             {Family::checker, any_size, "radix", 64, 32},
                                         });

constexpr u64 few_per_group = 8;

/// Up to this many keys, comparing each with every other beats a launch for each pass.
u64 few_keys_on(const DeviceInfo& device) { return device.kind == DeviceKind::gpu ? 6144 : 64; }

/// As in radix_common.inc.
constexpr u64 most_common_keys = 64;

/// From this many keys, looking for common ones costs next to nothing.
u64 many_keys_on(const DeviceInfo& device) {
  return device.kind == DeviceKind::gpu ? 1 << 24 : 1000;
}

}  // namespace

struct RadixSort::Tables {
  Buffer spare;
  Buffer spare_values;
  Buffer counts = {};  ///< of each pass's digits, or with `runs` of each run's
  Buffer starts = {};  ///< ends with `counts`
  Buffer words = {};   ///< a row for the header, and two tables of status words
  Buffer common = {};
  Buffer tallies = {};
  HybridStages::Tables hybrid = {};
};

TuningKey RadixSort::tuning_key(const Options& options, u64 n) {
  return {options.values ? "radix_pairs" : "radix",
          size_of(staged_type(options.type, options.values)), n,
          options.values ? "bucket_sort/pairs" : "bucket_sort", options.type};
}

RadixSort::RadixSort(Device& device, const Options& options, u64 size)
    : device_(device),
      options_(options),
      position_(options.most_items > ~u32{0} ? ElementType::u64 : ElementType::u32),
      passes_(static_cast<u32>(size_of(options.type))) {
  const DeviceInfo& info = device.info();
  const ElementType staged = staged_type(options.type, options.values);
  const auto pass_bytes = [&](const Shape& shape, bool is_shared) {
    const u64 stage = shape.tile() * size_of(staged);
    const u64 cursors = cursors_bytes(shape, info);
    return (is_shared ? std::max(stage, cursors) : stage + cursors) +
           radix_digits * (size_of(position_) + sizeof(u32)) +
           group_scratch_bytes(shape, info, position_) + 80;
  };
  const auto local_bytes = [&](const Shape& shape) -> u64 {
    if (shape.algo == "runs") return 0;
    return std::max(pass_bytes(shape, true), (passes_ + 1) * radix_digits * sizeof(u32));
  };
  shape_ = resolve_shape(device, tuning_key(options, size), options.shape, algorithms, local_bytes);
  const bool is_by_runs = shape_.algo == "runs";
  if (!is_by_runs && position_ == ElementType::u64)
    info.require(feature::atomics64, "algo=radix from 2^32 items");

  const bool may_be_hybrid =
      !is_by_runs && !options.has_first_pass &&
      HybridStages::pays(info, options.type, options.values.has_value(), size);
  const std::string keys = key_parameters(
      options.type, options.is_descending ? KeyOrder::descending : KeyOrder::ascending);
  ProgramSource source{keys + algebra_parameters({position_, position_}) +
                           shape_parameters(shape_) + look_back_parameters(shape_, info) +
                           value_parameters(options.type, options.values) +
                           HybridStages::ruler_parameters(info, options.type, may_be_hybrid) +
                           fmt::format("#define FEW_PER_GROUP {}\n", few_per_group),
                       {is_by_runs ? "radix_runs" : "radix_sort"},
                       {},
                       "",
                       shape_.wg.x};
  const bool shares_stage = pass_bytes(shape_, false) > info.local_bytes;
  const bool keeps_counts = !is_by_runs && info.language == Language::opencl;
  // Through NVIDIA's OpenCL, interleaving makes a sort over a quarter slower.
  interleaves_pairs_ = info.language == Language::hip && !is_by_runs && shares_stage &&
                       options.values && size_of(staged) == sizeof(u32);
  source.parameters += fmt::format(
      "#define SHARES_STAGE {:d}\n#define KEEPS_COUNTS {:d}\n#define INTERLEAVES_PAIRS {:d}\n",
      shares_stage, keeps_counts, interleaves_pairs_);
  // So large a tile could take all of a unit's registers, and leave it idle while the group waits.
  if (shares_stage) limit_registers(source, shape_, info, size_of(staged));
  const auto program = device.build(source);
  if (is_by_runs) {
    kernels_ = RunsKernels{program->kernel("count_run_digits"), program->kernel("place_run_digits"),
                           program->kernel("deal_run")};
    return;
  }
  kernels_ = OnesweepKernels{
      .clear = program->kernel("clear_counts"),
      .count = program->kernel("count_digits"),
      .plan = program->kernel("plan_passes"),
      .pass = program->kernel("sort_pass"),
      .place_few = program->kernel("place_few"),
      .find_common = program->kernel("find_common_keys"),
      .set_aside = program->kernel("set_common_aside"),
      .put_back = program->kernel("put_common_back"),
      .pass_in_turns = may_be_hybrid ? program->kernel("sort_pass_in_turns") : nullptr};
  if (may_be_hybrid) {
    hybrid_.emplace(device, HybridStages::Options{options.type, options.values, keys,
                                                  interleaves_pairs_, shape_.path, size});
  }
  if (keeps_counts) kept_starts_.emplace(device, position_, 3 * radix_digits * passes_);
}

RadixSort::Tables RadixSort::lay_out(u64 n, ScratchLayout& scratch) const {
  // Whole cache lines, so that what follows is aligned too.
  const auto take = [&](ElementType type, u64 count) {
    return scratch.take(type, ceil_div(count, 32) * 32).slice(0, count);
  };
  const u64 pairs = n + std::min(n, 2 * shape_.tile());
  Tables tables{take(options_.type, interleaves_pairs_ ? 2 * pairs : n),
                take(options_.values.value_or(options_.type),
                     options_.values && !interleaves_pairs_ ? n : 0)};
  if (std::holds_alternative<RunsKernels>(kernels_)) {
    tables.counts = take(position_, radix_digits * Runs::most_totals(device_.info(), shape_, n));
    return tables;
  }
  const u64 all_digits = radix_digits * passes_;
  tables.starts = kept_starts_ ? kept_starts_->buffer() : take(position_, 3 * all_digits);
  tables.counts = tables.starts.slice(2 * all_digits, all_digits);
  tables.words = take(ElementType::u32, radix_digits * (1 + 2 * ceil_div(n, shape_.tile())));
  tables.common = take(options_.type, most_common_keys);
  tables.tallies = take(ElementType::u32, 2 * most_common_keys + 1);
  if (hybrid_) tables.hybrid = hybrid_->lay_out(n, scratch);
  return tables;
}

u64 RadixSort::scratch_bytes(u64 n) const {
  ScratchLayout scratch;
  static_cast<void>(lay_out(n, scratch));
  return scratch.bytes_to_ask();
}

void RadixSort::enqueue(const PairBuffers& buffers, const Buffer& scratch, u32 first_pass) {
  const u64 n = buffers.in.count;
  ScratchLayout layout(device_, scratch, scratch_bytes(n));
  const Tables tables = lay_out(n, layout);
  if (n == 0) return;
  std::visit([&](const auto& kernels) { enqueue_with(kernels, buffers, tables, first_pass); },
             kernels_);
}

void RadixSort::enqueue_with(const OnesweepKernels& kernels, const PairBuffers& buffers,
                             const Tables& tables, u32 first_pass) {
  const u64 n = buffers.in.count;
  if (n <= few_keys_on(device_.info())) {
    return launch_groups(device_, *kernels.place_few, ceil_div(n, few_per_group), shape_.wg,
                         {buffers.in, buffers.out, buffers.values_in, buffers.values_out},
                         {static_cast<u32>(n), first_pass});
  }
  const u64 tiles = ceil_div(n, shape_.tile());
  const u64 most_groups = std::max<u64>(1, device_.max_groups(shape_.wg.x));
  const bool overlaps = shape_.path == Path::native;
  const u64 busy_groups = std::min({tiles, most_groups, 4 * device_.info().compute_units});
  const bool seeks_common =
      !options_.values && first_pass == 0 && n >= many_keys_on(device_.info()) && n <= ~u32{0};
  const bool is_hybrid =
      hybrid_ && first_pass == 0 && hybrid_->can_sort(n) &&
      HybridStages::pays(device_.info(), options_.type, options_.values.has_value(), n);
  if (!kept_starts_) launch_groups(device_, *kernels.clear, 1, shape_.wg, {tables.counts}, {});
  if (is_hybrid) hybrid_->enqueue_survey(buffers.in, tables.words, tables.hybrid);
  if (seeks_common) {
    launch_groups(device_, *kernels.find_common, 1, shape_.wg,
                  {buffers.in, tables.common, tables.tallies, tables.words}, {n}, overlaps);
    launch_groups(device_, *kernels.set_aside, busy_groups, shape_.wg,
                  {buffers.in, tables.spare, tables.common, tables.tallies, tables.words}, {n},
                  overlaps);
  }
  launch_groups(device_, *kernels.count, busy_groups, shape_.wg,
                {buffers.in, tables.spare, tables.counts, tables.words},
                {n, u32{seeks_common}, u32{is_hybrid}}, overlaps);
  launch_groups(device_, *kernels.plan, passes_, shape_.wg,
                {buffers.in, tables.starts, tables.words},
                {n, first_pass, u32{seeks_common}, u32{is_hybrid}}, overlaps);
  for (u32 pass = first_pass; pass < passes_; ++pass)
    enqueue_pass(kernels, buffers, tables, pass, is_hybrid);
  if (is_hybrid) {
    const Buffer values =
        interleaves_pairs_ ? tables.spare.slice(1, 2 * n - 1) : tables.spare_values;
    hybrid_->enqueue_ordering({tables.spare, buffers.out, values, buffers.values_out}, n,
                              tables.words, tables.hybrid);
  }
  if (seeks_common)
    launch_groups(device_, *kernels.put_back, busy_groups, shape_.wg,
                  {tables.spare, buffers.out, tables.common, tables.tallies, tables.words}, {},
                  overlaps);
}

void RadixSort::enqueue_pass(const OnesweepKernels& kernels, const PairBuffers& buffers,
                             const Tables& tables, u32 pass, bool is_hybrid) {
  const u64 n = buffers.in.count;
  const u64 tiles = ceil_div(n, shape_.tile());
  const bool overlaps = shape_.path == Path::native;
  const u64 portion =
      std::clamp<u64>(device_.max_groups(shape_.wg.x), 1, ((u64{1} << 30U) - 1) / shape_.tile());
  const std::initializer_list<Buffer> arrays = {
      buffers.in,         buffers.out,         tables.spare,  buffers.values_in,
      buffers.values_out, tables.spare_values, tables.starts, tables.words};
  // The last two passes are seldom left out. Interleaved integers are faster in turns even so.
  const bool takes_turns =
      is_hybrid && (pass + 2 < passes_ || (interleaves_pairs_ && !is_float(options_.type)));
  if (const u64 few_groups = 4 * device_.info().compute_units;
      takes_turns && tiles > few_groups && tiles <= portion) {
    return launch_groups(device_, *kernels.pass_in_turns, few_groups, shape_.wg, arrays,
                         {n, pass, u32{0}, u64{0}}, overlaps);
  }
  for (u64 first = 0; first < tiles; first += portion) {
    launch_groups(device_, *kernels.pass, std::min(portion, tiles - first), shape_.wg, arrays,
                  {n, pass, static_cast<u32>(first / portion), first}, overlaps);
  }
}

void RadixSort::enqueue_with(const RunsKernels& kernels, const PairBuffers& buffers,
                             const Tables& tables, u32 first_pass) {
  const u64 n = buffers.in.count;
  const Runs runs(device_.info(), shape_, n);
  std::pair from(buffers.in, buffers.values_in);
  for (u32 pass = first_pass; pass < passes_; ++pass) {
    const auto to = (passes_ - pass) % 2 == 0 ? std::pair(tables.spare, tables.spare_values)
                                              : std::pair(buffers.out, buffers.values_out);
    launch_groups(device_, *kernels.count, runs.groups, shape_.wg, {from.first, tables.counts},
                  {n, runs.length, pass});
    launch_groups(device_, *kernels.place, 1, shape_.wg, {tables.counts}, {runs.count});
    launch_groups(device_, *kernels.scatter, runs.groups, shape_.wg,
                  {from.first, to.first, from.second, to.second, tables.counts},
                  {n, runs.length, pass});
    from = to;
  }
}

}  // namespace lockstep
