#include "primitives/reduce/reduce.hpp"

#include <variant>

#include "primitives/common/kept_words.hpp"
#include "primitives/common/kernel_parameters.hpp"
#include "primitives/common/last_group.hpp"
#include "primitives/common/plan_support.hpp"
#include "primitives/common/runs.hpp"
#include "primitives/reduce/reduction.hpp"
#include "primitives/tuning/default_shapes.hpp"
#include "primitives/tuning/tuning.hpp"

namespace lockstep {
namespace {

// Up to 64 KiB one group takes it all, since a second launch costs more than longer shares do.
const DefaultShapes reduce_defaults(
    "reduce", {
                  {Family::hopper, 4 << 10, "two_phase", 256, 16},
                  {Family::hopper, 8 << 10, "two_phase", 256, 32},
                  {Family::hopper, 16 << 10, "two_phase", 256, 64},
                  {Family::hopper, 32 << 10, "two_phase", 512, 64},
                  {Family::hopper, 64 << 10, "two_phase", 1024, 64, 1, 0, 4},
                  {Family::hopper, 64 << 10, "two_phase", 512, 128},
                  {Family::hopper_opencl, 64 << 20, "single_pass", 256, 64, 4},
                  {Family::hopper, 512 << 10, "single_pass", 256, 64, 4, 0, 4},
                  {Family::hopper, 256 << 20, "two_phase", 256, 64, 4},
                  {Family::hopper, any_size, "two_phase", 1024, 64, 32},
                  {Family::gpu, any_size, "two_phase", 256, 64, 8},
                  {Family::cpu, any_size, "runs", 1, 128, 8},
                  {Family::checker, any_size, "two_phase", 64, 32, 2},
              });

TuningKey reduce_key(ElementType type, u64 n) {
  return {"reduce", size_of(type), n, "reduce", type};
}

}  // namespace

/// The plan in the shape for one size.
class Reduce::Sized {
 public:
  Sized(Device& device, const Options& options, u64 size);

  [[nodiscard]] u64 scratch_bytes(u64 n) const;
  void enqueue(const Buffer& in, const Buffer& out, const Buffer& scratch);
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] u64 addition_depth(u64 n) const;

 private:
  // The algorithms, each with its kernels.
  struct TwoPhase {
    std::unique_ptr<Kernel> reduce_tiles;
    std::unique_ptr<Kernel> reduce_totals;
  };
  struct ByRuns {
    std::unique_ptr<Kernel> total_runs;
    std::unique_ptr<Kernel> fold_totals;
  };
  struct SinglePass {
    TwoPhase for_one_group;
    std::unique_ptr<Kernel> reduce;
    KeptWords finished;  ///< counts the groups
  };

  void enqueue_with(TwoPhase& own, const Buffer& in, const Buffer& out, const Buffer& scratch);
  void enqueue_with(ByRuns& own, const Buffer& in, const Buffer& out, const Buffer& scratch);
  void enqueue_with(SinglePass& own, const Buffer& in, const Buffer& out, const Buffer& scratch);
  [[nodiscard]] bool is_by_runs() const { return std::holds_alternative<ByRuns>(algorithm_); }
  [[nodiscard]] u64 most_groups() const;
  [[nodiscard]] u64 groups_for(u64 n) const;

  Device& device_;
  Options options_;
  ElementType acc_;
  Shape shape_;
  std::variant<TwoPhase, ByRuns, SinglePass> algorithm_;
};

Reduce::Sized::Sized(Device& device, const Options& options, u64 size)
    : device_(device),
      options_(options),
      acc_(reduction_algebra(device.info(), options.type, options.op).acc) {
  require_one_dimension("reduce", options.shape);
  shape_ = resolve_shape(
      device, reduce_key(options.type, size), options.shape, algorithms,
      [&](const Shape& shape) { return group_scratch_bytes(shape, device.info(), acc_); });

  const Algebra algebra{options.type, acc_, options.op};
  const bool is_single_pass = shape_.algo == "single_pass";
  const std::string parameters =
      algebra_parameters(algebra) + shape_parameters(shape_) +
      vector_parameters(algebra, vector_items_for(shape_.items, options.type)) +
      (is_single_pass ? "#define IS_SINGLE_PASS 1\n" : "#define IS_SINGLE_PASS 0\n") +
      result_parameters(algebra);
  const bool takes_runs = shape_.algo == "runs";
  const auto program =
      device.build({parameters, {takes_runs ? "reduce_runs" : "reduce"}, {}, "", shape_.wg.x});
  if (takes_runs) {
    algorithm_ = ByRuns{program->kernel("total_runs"), program->kernel("fold_run_totals")};
    return;
  }
  TwoPhase two_phase{program->kernel("reduce_tiles"), program->kernel("reduce_totals")};
  if (is_single_pass) {
    algorithm_ = SinglePass{std::move(two_phase), program->kernel("reduce_single_pass"),
                            KeptWords(device, ElementType::u32, 1)};
  } else {
    algorithm_ = std::move(two_phase);
  }
}

u64 Reduce::Sized::most_groups() const {
  return std::clamp<u64>(device_.max_groups(shape_.wg.x), 1,
                         device_.info().compute_units * shape_.groups_per_unit);
}

u64 Reduce::Sized::groups_for(u64 n) const {
  const u64 tiles = ceil_div(n, shape_.tile());
  // As few groups as need no extra round, so that the last round is nearly full.
  return tiles == 0 ? 0 : ceil_div(tiles, ceil_div(tiles, most_groups()));
}

u64 Reduce::Sized::scratch_bytes(u64 n) const {
  const u64 totals = is_by_runs() ? Runs::most_totals(device_.info(), shape_, n)
                                  : std::clamp<u64>(ceil_div(n, shape_.tile()), 1, most_groups());
  return with_room_to_align(totals * size_of(acc_));
}

void Reduce::Sized::enqueue(const Buffer& in, const Buffer& out, const Buffer& scratch) {
  require_buffer("in", in, options_.type, in.count);
  require_buffer("out", out, reduce_result_type(options_.op, options_.type), 1);
  const Buffer aligned = aligned_scratch(device_, scratch, scratch_bytes(in.count));
  std::visit([&](auto& own) { enqueue_with(own, in, out, aligned); }, algorithm_);
}

void Reduce::Sized::enqueue_with(ByRuns& own, const Buffer& in, const Buffer& out,
                                 const Buffer& scratch) {
  const Runs runs(device_.info(), shape_, in.count);
  const Buffer totals = scratch_as(scratch, acc_, runs.count + 1);
  launch_groups(device_, *own.total_runs, runs.groups, shape_.wg, {in, totals},
                {in.count, runs.length});
  launch_groups(device_, *own.fold_totals, 1, shape_.wg, {totals, out},
                {runs.count, empty_result_of(options_.op, acc_)});
}

void Reduce::Sized::enqueue_with(SinglePass& own, const Buffer& in, const Buffer& out,
                                 const Buffer& scratch) {
  const u64 groups = groups_for(in.count);
  if (groups <= 1) return enqueue_with(own.for_one_group, in, out, scratch);
  require_group_order(device_.info(), "algo=single_pass");
  const Buffer totals = scratch_as(scratch, acc_, groups);
  device_.launch(
      *own.reduce, {{groups}, shape_.wg},
      {KernelArg::base_of(in), in.offset, in.count, KernelArg::base_of(totals), totals.offset,
       KernelArg::base_of(out), out.offset, KernelArg::base_of(own.finished.buffer())});
}

void Reduce::Sized::enqueue_with(TwoPhase& own, const Buffer& in, const Buffer& out,
                                 const Buffer& scratch) {
  const u64 groups = groups_for(in.count);
  const Buffer totals = scratch_as(scratch, acc_, std::max<u64>(1, groups));
  if (groups > 0) {
    device_.launch(*own.reduce_tiles,
                   {{groups}, shape_.wg, groups > 1 && shape_.path == Path::native},
                   {KernelArg::base_of(in), in.offset, in.count, KernelArg::base_of(totals),
                    totals.offset, KernelArg::base_of(out), out.offset});
  }
  if (groups != 1) {
    device_.launch(*own.reduce_totals, {{1}, shape_.wg, groups > 0 && shape_.path == Path::native},
                   {KernelArg::base_of(totals), totals.offset, static_cast<u32>(groups),
                    KernelArg::base_of(out), out.offset, empty_result_of(options_.op, acc_)});
  }
}

u64 Reduce::Sized::addition_depth(u64 n) const {
  if (is_by_runs()) return Runs(device_.info(), shape_, n).addition_depth(shape_);
  const u64 groups = std::max<u64>(1, groups_for(n));
  return shape_.items + ceil_div(ceil_div(n, shape_.tile()), groups) +
         ceil_div(groups, shape_.wg.x) + 2 * group_depth(shape_, device_.info());
}

Reduce::Reduce(Device& device, const Options& options)
    : versions_(device,
                sizes_to_prepare(device.info(), reduce_key(options.type, huge_size),
                                 options.typical_size),
                [&](Device& on, u64 size) { return Sized(on, options, size); }) {}

u64 Reduce::scratch_bytes(u64 n) const { return versions_.scratch_bytes(n); }

void Reduce::enqueue(const Buffer& in, const Buffer& out, const Buffer& scratch) {
  versions_.at(in.count).enqueue(in, out, scratch);
}

const Shape& Reduce::shape() const { return versions_.largest().shape(); }

u64 Reduce::addition_depth(u64 n) const { return versions_.at(n).addition_depth(n); }

}  // namespace lockstep
