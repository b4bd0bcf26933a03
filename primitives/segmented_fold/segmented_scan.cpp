#include "primitives/segmented_fold/segmented_scan.hpp"

#include "primitives/common/offsets.hpp"
#include "primitives/scan/scan_rules.hpp"
#include "primitives/tuning/default_shapes.hpp"
#include "primitives/tuning/tuning.hpp"

namespace lockstep {
namespace {

const DefaultShapes segmented_scan_defaults("segmented_scan",
                                            {
                                                {Family::hopper, any_size, "single_pass", 256, 128,
                                                 1, 4608 << 10},
                                                {Family::gpu, any_size, "three_phase", 256, 64},
                                                {Family::cpu, any_size, "three_phase", 1, 256},
                                                {Family::checker, any_size, "three_phase", 64, 32},
                                            });

Shape segmented_scan_shape(Device& device, const SegmentedScan::Options& options) {
  const Algebra& algebra = options.algebra;
  require_scannable(device.info(), algebra);
  require_one_dimension("scan", options.shape);
  ShapeRequest request = options.shape;
  // A single pass rereads the items of a group that is late, which must therefore not change.
  if (options.in_place && request.algo == "single_pass")
    throw UsageError("a segmented scan in place needs algo=three_phase");
  if (options.in_place && !request.algo) request.algo = "three_phase";
  Shape shape = resolve_shape(
      device,
      {"segmented_scan", size_of(algebra.acc), options.typical_size, "scan/segments", algebra.type},
      request, SegmentedScan::algorithms, [&](const Shape& tried) {
        return SegmentShares::local_bytes(tried, device.info(), algebra.acc);
      });
  if (shape.algo == "single_pass") device.info().require(feature::atomics64, "algo=single_pass");
  return shape;
}

}  // namespace

SegmentedScan::SegmentedScan(Device& device, const Options& options)
    : device_(device),
      algebra_(options.algebra),
      in_place_(options.in_place),
      shares_([&] {
        const Shape shape = segmented_scan_shape(device, options);
        return SegmentShares(device, shape, algebra_, options.offsets,
                             "segmented_scan_" + shape.algo, "");
      }()),
      scan_shares_(shares_.kernel("scan_shares")) {
  if (shape().algo == "single_pass") return;
  total_tails_ = shares_.kernel("total_tails");
  find_carries_ = shares_.kernel("find_carries");
}

void SegmentedScan::enqueue(const Buffer& in, const Buffer& out, const Buffer& offsets,
                            const Buffer& scratch, const Call& call) {
  const Buffer fault = shares_.prepare_call(in.count, offsets, out, scratch).fault;
  enqueue_without_waiting(in, out, offsets, fault, scratch, call);
  require_no_offset_fault(device_, offsets, read_value<u32>(device_, fault), in.count);
}

void SegmentedScan::enqueue_without_waiting(const Buffer& in, const Buffer& out,
                                            const Buffer& offsets, const Buffer& fault,
                                            const Buffer& scratch, const Call& call) {
  require_scan_buffers(device_, algebra_, in, out, in_place_);
  const auto [init, first_exclusive] = scan_start(algebra_, call.init);
  const auto tables = shares_.prepare_call(in.count, offsets, out, scratch);
  const auto offset_count = static_cast<u32>(offsets.count);
  shares_.enqueue_listing(offsets, fault, tables);
  const u32 exclusive = call.mode == ScanMode::exclusive ? 1 : 0;
  if (shape().algo == "single_pass") {
    return shares_.launch(*scan_shares_, tables.shares,
                          {in, out, offsets, tables.firsts, fault, tables.status},
                          {offset_count, in.count, init, exclusive, first_exclusive,
                           shares_.prefetch_shares(in.count, offsets.count), call.stall_period});
  }
  shares_.launch(*total_tails_, tables.shares, {in, offsets, tables.firsts, tables.tails},
                 {offset_count, in.count, tables.shares});
  shares_.launch(*find_carries_, ceil_div(tables.shares, tables.chunk),
                 {offsets, tables.firsts, tables.tails, tables.carries},
                 {tables.shares, tables.chunk});
  shares_.launch(*scan_shares_, tables.shares,
                 {in, out, offsets, tables.firsts, fault, tables.carries},
                 {offset_count, in.count, init, exclusive, first_exclusive});
}

}  // namespace lockstep
