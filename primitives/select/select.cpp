#include "primitives/select/select.hpp"

#include <fmt/format.h>

#include <cmath>

#include <variant>

#include "primitives/common/key_order.hpp"
#include "primitives/common/last_group.hpp"
#include "primitives/common/look_back.hpp"
#include "primitives/common/runs.hpp"
#include "primitives/common/scratch_layout.hpp"
#include "primitives/tuning/default_shapes.hpp"
#include "primitives/tuning/tuning.hpp"

namespace lockstep {
namespace {

const DefaultShapes select_defaults("select",
                                    {
                                        {Family::hopper, 1 << 20, "single_pass", 256, 64},
                                        {Family::hopper, 4 << 20, "single_pass", 256, 128},
                                        {Family::hopper, 12 << 20, "single_pass", 256, 192},
                                        {Family::hopper, few_tiles_bytes, "single_pass", 256, 256},
                                        {Family::hopper, any_size, "single_pass", 256, 256, 1,
                                         6 << 20},
                                        {Family::gpu, any_size, "three_phase", 256, 64},
                                        {Family::cpu, any_size, "runs", 1, 32},
                                        {Family::checker, any_size, "three_phase", 64, 32},
                                    });

const DefaultShapes select_pairs_defaults("select_pairs",
                                          {
                                              {Family::hopper, 4 << 20, "single_pass", 256, 32},
                                              {Family::hopper, any_size, "single_pass", 256, 128, 1,
                                               3 << 20},
                                              {Family::gpu, any_size, "three_phase", 256, 32},
                                              {Family::cpu, any_size, "runs", 1, 32},
                                              {Family::checker, any_size, "three_phase", 64, 32},
                                          });

TuningKey select_key(const Select::Options& options, u64 n) {
  return {options.values ? "select_pairs" : "select",
          size_of(staged_type(options.type, options.values)), n,
          options.values ? "select/pairs" : "select", options.type};
}

std::string rule_parameters(const Select::Options& options) {
  std::string flags = fmt::format("#define HAS_FLAGS {:d}\n", options.has_flags);
  if (options.predicate.empty()) return flags;
  const std::string type = name_of(options.type);
  return flags + fmt::format(
                     "LOCKSTEP_FUNCTION bool lockstep_predicate({0} x, {0} threshold) {{\n  return "
                     "{1};\n}}\n"
                     "#define PREDICATE(x, threshold) lockstep_predicate({2}(x), {2}(threshold))\n",
                     type, options.predicate,
                     is_float(options.type) ? type + "_from_bits" : "(" + type + ")");
}

}  // namespace

/// The plan in the shape for one size.
class Select::Sized {
 public:
  Sized(Device& device, const Options& options, u64 size);

  [[nodiscard]] u64 scratch_bytes(u64 n) const;
  void enqueue(const Buffer& in, const Buffer& out, const Buffer& count, const Buffer& scratch,
               const Call& call);
  void enqueue(const Buffer& in, const Buffer& out, const Buffer& values_in,
               const Buffer& values_out, const Buffer& count, const Buffer& scratch,
               const Call& call);
  [[nodiscard]] const Shape& shape() const { return shape_; }

 private:
  struct Tables;
  struct Work;

  // The algorithms, each with its kernels.
  struct ByRuns {
    std::unique_ptr<Kernel> count_runs;
    std::unique_ptr<Kernel> scan_totals;
    std::unique_ptr<Kernel> select_runs;
  };
  struct ThreePhase {
    std::unique_ptr<Kernel> count_tiles;
    std::unique_ptr<Scan> scan;
    std::unique_ptr<Kernel> select_tiles;
  };
  struct SinglePass {
    StatusTables tables;
    std::unique_ptr<Kernel> select;
    std::unique_ptr<Kernel> select_in_place;
  };

  [[nodiscard]] Tables lay_out(u64 n, ScratchLayout& scratch) const;
  [[nodiscard]] Scalar threshold_of(const Call& call) const;
  [[nodiscard]] u32 prefetch_tiles() const { return tiles_to_prefetch(shape_, options_.type); }
  void select(const PairBuffers& buffers, const Buffer& count, const Buffer& scratch,
              const Call& call);
  void enqueue_apart(ByRuns& own, const Work& work, const Tables& tables);
  void enqueue_apart(ThreePhase& own, const Work& work, const Tables& tables);
  void enqueue_apart(SinglePass& own, const Work& work, const Tables& tables);
  /// Selects into scratch, and copies the matches back.
  template <class Algorithm>
  void enqueue_in_place(Algorithm& own, const Work& work, const Tables& tables);
  void enqueue_in_place(SinglePass& own, const Work& work, const Tables& tables);

  Device& device_;
  Options options_;
  ElementType counter_;
  Shape shape_;
  std::variant<ByRuns, ThreePhase, SinglePass> algorithm_;
  /// Moves matches from scratch, unless the last group does that.
  std::unique_ptr<Kernel> finish_in_place_;
};

struct Select::Sized::Tables {
  Buffer spare;  ///< for matches that cannot be stored in place at once
  Buffer spare_values;
  Buffer totals = {};  ///< of the runs or tiles, or their status words
  Buffer other = {};   ///< the scan's scratch, or the records of a single pass in place
};

struct Select::Sized::Work {
  PairBuffers buffers;
  Buffer flags;
  Buffer count;
  Scalar threshold;
  u32 stall_period;
};

Select::Sized::Sized(Device& device, const Options& options, u64 size)
    : device_(device),
      options_(options),
      counter_(options.most_items > ~u32{0} ? ElementType::u64 : ElementType::u32) {
  const DeviceInfo& info = device.info();
  const u64 item_bytes = size_of(options.type);
  if (item_bytes < 4 || size_of(options.values.value_or(options.type)) < 4)
    throw UsageError("select takes 32- and 64-bit types");
  if (options.has_flags && !options.predicate.empty())
    throw UsageError("select takes a predicate or flags, not both");
  if (!options.predicate.empty()) info.require_arithmetic(options.type);
  require_one_dimension("select", options.shape);
  const u64 staged_bytes = size_of(staged_type(options.type, options.values));
  const auto vector_items = [&](const Shape& shape) {
    return vector_items_for(shape.items, options.type);
  };
  const auto local_bytes = [&](const Shape& shape, u64 stage_rows) -> u64 {
    if (shape.algo == "runs") return 0;
    return tile_scan_bytes(shape, info, counter_, vector_items(shape)) +
           stage_rows * shape.wg.x * vector_items(shape) * staged_bytes;
  };
  const u64 held_bytes = options.values ? 2 * staged_bytes : item_bytes;
  const TuningKey key = select_key(options, size);
  shape_ = resolve_shape(device, key, options.shape, algorithms,
                         [&](const Shape& shape) { return local_bytes(shape, 1); });
  const bool is_single_pass = shape_.algo == "single_pass";
  if (is_single_pass) info.require(feature::atomics64, "algo=single_pass");
  const u64 rows = shape_.items / vector_items(shape_);
  u64 stage_rows = rows;
  while (rows % stage_rows != 0 || local_bytes(shape_, stage_rows) > info.local_bytes) --stage_rows;

  const u64 tiles = ceil_div(size, shape_.tile());
  const bool is_few = has_few_tiles(info, shape_, size, key.element_bytes);

  const Algebra counting{unsigned_type(item_bytes), counter_};
  ProgramSource source{key_parameters(options.type, KeyOrder::less_than) +
                           value_parameters(options.type, options.values) +
                           rule_parameters(options) + algebra_parameters(counting) +
                           shape_parameters(shape_) +
                           vector_parameters(counting, vector_items(shape_)) +
                           look_back_parameters(shape_, info, is_few) +
                           fmt::format("#define STAGE_ROWS {}\n", stage_rows),
                       {"select_" + shape_.algo},
                       {},
                       "",
                       shape_.wg.x};
  if (options.in_place && is_single_pass) source.files.emplace_back("select_in_place");
  limit_registers(source, shape_, info, held_bytes);
  const auto program = device.build(source);
  if (options.in_place && !is_few)
    finish_in_place_ = program->kernel(is_single_pass ? "move_put_off" : "copy_matches");
  if (is_single_pass) {
    algorithm_ = SinglePass{
        StatusTables(device, shape_, *program, is_few ? status_table_words(tiles, counter_) : 0),
        program->kernel("select_single_pass"),
        options.in_place ? program->kernel("select_in_place") : nullptr};
  } else if (shape_.algo == "runs") {
    algorithm_ = ByRuns{program->kernel("count_runs"), program->kernel("scan_run_totals"),
                        program->kernel("select_each_run")};
  } else {
    const Scan::Options of_counts{{counter_, counter_}, true, 1 << 16, {.path = shape_.path}};
    algorithm_ =
        ThreePhase{program->kernel("count_tiles"), std::make_unique<Scan>(device, of_counts),
                   program->kernel("select_tiles")};
  }
}

Select::Sized::Tables Select::Sized::lay_out(u64 n, ScratchLayout& scratch) const {
  const u64 spared = options_.in_place ? n : 0;
  const u64 tiles = ceil_div(n, shape_.tile());
  Tables tables{
      scratch.take(options_.type, spared),
      scratch.take(options_.values.value_or(options_.type), options_.values ? spared : 0)};
  if (std::holds_alternative<ByRuns>(algorithm_)) {
    tables.totals = scratch.take(counter_, Runs::most_totals(device_.info(), shape_, n));
  } else if (const auto* three_phase = std::get_if<ThreePhase>(&algorithm_)) {
    tables.totals = scratch.take(counter_, tiles);
    tables.other = scratch.take(ElementType::u8, three_phase->scan->scratch_bytes(tiles));
  } else {
    tables.totals = scratch.take(ElementType::u64, status_table_words(tiles, counter_));
    tables.other = scratch.take(ElementType::u32, options_.in_place ? tiles : 0);
  }
  return tables;
}

u64 Select::Sized::scratch_bytes(u64 n) const {
  ScratchLayout scratch;
  static_cast<void>(lay_out(n, scratch));
  return scratch.bytes_to_ask();
}

void Select::Sized::enqueue(const Buffer& in, const Buffer& out, const Buffer& count,
                            const Buffer& scratch, const Call& call) {
  if (options_.values) throw UsageError("this select was prepared for values, and was given none");
  if (!options_.in_place || device_.locate(in).offset != device_.locate(out).offset)
    require_apart(device_, in, out);
  select({in, out, in, out}, count, scratch, call);
}

void Select::Sized::enqueue(const Buffer& in, const Buffer& out, const Buffer& values_in,
                            const Buffer& values_out, const Buffer& count, const Buffer& scratch,
                            const Call& call) {
  if (!options_.values) throw UsageError("this select was not prepared for values");
  require_values(device_, {in, out, values_in, values_out}, *options_.values,
                 std::min(in.count, out.count), options_.in_place);
  select({in, out, values_in, values_out}, count, scratch, call);
}

Scalar Select::Sized::threshold_of(const Call& call) const {
  const bool may_be_absent = options_.has_flags || !options_.predicate.empty();
  if (!(may_be_absent && call.threshold.bits == 0) &&
      (call.threshold.type != options_.type || std::isnan(call.threshold.number())))
    throw UsageError("the threshold must be a number of type " + name_of(options_.type));
  return {unsigned_type(size_of(options_.type)), call.threshold.bits};
}

void Select::Sized::select(const PairBuffers& buffers, const Buffer& count, const Buffer& scratch,
                           const Call& call) {
  const u64 n = buffers.in.count;
  require_buffer("in", buffers.in, options_.type, n);
  require_buffer("out", buffers.out, options_.type, buffers.out.count);
  require_buffer("count", count, ElementType::u64, 1);
  require_prepared_size("select", n, options_.most_items);
  const auto share_memory = [&](const Buffer& a, const Buffer& b) {
    return overlap(device_.locate(a), device_.locate(b));
  };
  if (options_.has_flags) {
    require_buffer("flags", call.flags, ElementType::u8, n);
    if (share_memory(call.flags, buffers.out) || share_memory(call.flags, buffers.values_out))
      throw UsageError("'flags' may not overlap an output");
  } else if (call.flags.count > 0) {
    throw UsageError("this select was not prepared for flags");
  }
  const bool is_in_place = share_memory(buffers.in, buffers.out);
  if (is_in_place != share_memory(buffers.values_in, buffers.values_out) && buffers.out.count > 0)
    throw UsageError("the items and their values must both be in place, or neither");
  const Work work{buffers, options_.has_flags ? call.flags : buffers.in, count, threshold_of(call),
                  call.stall_period};
  if (n == 0) return device_.fill(count.slice(0, 1), 0);

  ScratchLayout layout(device_, scratch, scratch_bytes(n));
  const Tables tables = lay_out(n, layout);
  std::visit(
      [&](auto& own) {
        is_in_place ? enqueue_in_place(own, work, tables) : enqueue_apart(own, work, tables);
      },
      algorithm_);
}

void Select::Sized::enqueue_apart(ByRuns& own, const Work& work, const Tables& tables) {
  const auto& [in, out, values_in, values_out] = work.buffers;
  const Runs runs(device_.info(), shape_, in.count);
  launch_groups(device_, *own.count_runs, runs.groups, shape_.wg, {in, work.flags, tables.totals},
                {in.count, runs.length, work.threshold});
  launch_groups(device_, *own.scan_totals, 1, shape_.wg, {tables.totals},
                {runs.count, Scalar{counter_, 0}});
  launch_groups(device_, *own.select_runs, runs.groups, shape_.wg,
                {in, work.flags, out, values_in, values_out, work.count, tables.totals},
                {in.count, runs.length, out.count, work.threshold});
}

void Select::Sized::enqueue_apart(ThreePhase& own, const Work& work, const Tables& tables) {
  const auto& [in, out, values_in, values_out] = work.buffers;
  const u64 tiles = ceil_div(in.count, shape_.tile());
  launch_groups(device_, *own.count_tiles, tiles, shape_.wg, {in, work.flags, tables.totals},
                {in.count, work.threshold});
  own.scan->enqueue(tables.totals, tables.totals, tables.other, {.mode = ScanMode::exclusive});
  launch_groups(device_, *own.select_tiles, tiles, shape_.wg,
                {in, work.flags, out, values_in, values_out, work.count, tables.totals},
                {in.count, out.count, work.threshold});
}

void Select::Sized::enqueue_apart(SinglePass& own, const Work& work, const Tables& tables) {
  const auto& [in, out, values_in, values_out] = work.buffers;
  const u64 tiles = ceil_div(in.count, shape_.tile());
  const auto [status, overlaps] =
      own.tables.enqueue_empty(tables.totals, tables.totals.count, tiles);
  launch_groups(device_, *own.select, tiles, shape_.wg,
                {in, work.flags, out, values_in, values_out, work.count, status},
                {in.count, out.count, work.threshold, prefetch_tiles(), work.stall_period},
                overlaps);
}

template <class Algorithm>
void Select::Sized::enqueue_in_place(Algorithm& own, const Work& work, const Tables& tables) {
  const auto& [in, out, values_in, values_out] = work.buffers;
  const u64 capacity = std::min(in.count, out.count);
  Work to_spare = work;
  to_spare.buffers = {in, tables.spare.slice(0, capacity), values_in, tables.spare_values};
  enqueue_apart(own, to_spare, tables);
  launch_groups(device_, *finish_in_place_, ceil_div(capacity, shape_.tile()), shape_.wg,
                {tables.spare, out, tables.spare_values, values_out, work.count}, {capacity});
}

void Select::Sized::enqueue_in_place(SinglePass& own, const Work& work, const Tables& tables) {
  const auto& [in, out, values_in, values_out] = work.buffers;
  const u64 capacity = std::min(in.count, out.count);
  const u64 tiles = ceil_div(in.count, shape_.tile());
  if (tiles > 1) require_group_order(device_.info(), "algo=single_pass in place");
  const auto [status, overlaps] =
      own.tables.enqueue_empty(tables.totals, tables.totals.count, tiles);
  launch_groups(device_, *own.select_in_place, tiles, shape_.wg,
                {in, work.flags, values_in, tables.spare, tables.spare_values, work.count, status,
                 tables.other},
                {in.count, capacity, work.threshold, prefetch_tiles(), work.stall_period},
                overlaps);
  if (tiles == 1 || !finish_in_place_) return;
  const u64 groups =
      std::min({tiles, 2 * device_.info().compute_units, device_.max_groups(shape_.wg.x)});
  launch_groups(
      device_, *finish_in_place_, groups, shape_.wg,
      {out, values_out, tables.spare, tables.spare_values, work.count, status, tables.other},
      {in.count, capacity}, overlaps);
}

Select::Select(Device& device, const Options& options)
    : versions_(device,
                sizes_to_prepare(device.info(), select_key(options, options.most_items),
                                 options.typical_size),
                [&](Device& on, u64 size) { return Sized(on, options, size); }) {}

u64 Select::scratch_bytes(u64 n) const { return versions_.scratch_bytes(n); }

void Select::enqueue(const Buffer& in, const Buffer& out, const Buffer& count,
                     const Buffer& scratch, const Call& call) {
  versions_.at(in.count).enqueue(in, out, count, scratch, call);
}

void Select::enqueue(const Buffer& in, const Buffer& out, const Buffer& values_in,
                     const Buffer& values_out, const Buffer& count, const Buffer& scratch,
                     const Call& call) {
  versions_.at(in.count).enqueue(in, out, values_in, values_out, count, scratch, call);
}

const Shape& Select::shape() const { return versions_.largest().shape(); }

}  // namespace lockstep
