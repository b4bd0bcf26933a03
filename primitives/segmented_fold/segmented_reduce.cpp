#include "primitives/segmented_fold/segmented_reduce.hpp"

#include "primitives/common/offsets.hpp"
#include "primitives/reduce/reduction.hpp"
#include "primitives/tuning/default_shapes.hpp"
#include "primitives/tuning/tuning.hpp"

namespace lockstep {
namespace {

const DefaultShapes segmented_reduce_defaults(
    "segmented_reduce", {
                            {Family::hopper, any_size, "two_phase", 256, 128, 1, 4 << 20, 4},
                            {Family::hopper, any_size, "two_phase", 256, 96, 1, 4 << 20},
                            {Family::gpu, any_size, "two_phase", 256, 64},
                            {Family::cpu, any_size, "two_phase", 1, 256},
                            {Family::checker, any_size, "two_phase", 64, 32},
                        });

Shape segmented_reduce_shape(Device& device, const SegmentedReduce::Options& options,
                             ElementType acc) {
  require_one_dimension("reduce", options.shape);
  return resolve_shape(
      device,
      {"segmented_reduce", size_of(acc), options.typical_size, "reduce/segments", options.type},
      options.shape, SegmentedReduce::algorithms, [&](const Shape& shape) {
        return SegmentShares::local_bytes(shape, device.info(), acc) + shape.tile() * size_of(acc);
      });
}

}  // namespace

SegmentedReduce::SegmentedReduce(Device& device, const Options& options)
    : device_(device),
      algebra_(reduction_algebra(device.info(), options.type, options.op)),
      shares_(device, segmented_reduce_shape(device, options, algebra_.acc), algebra_,
              options.offsets, "segmented_reduce", result_parameters(algebra_)),
      reduce_shares_(shares_.kernel("reduce_shares")),
      finish_fronts_(shares_.kernel("finish_fronts")) {}

void SegmentedReduce::enqueue(const Buffer& in, const Buffer& out, const Buffer& offsets,
                              const Buffer& scratch) {
  const Buffer fault = shares_.prepare_call(in.count, offsets, out, scratch).fault;
  enqueue_without_waiting(in, out, offsets, fault, scratch);
  require_no_offset_fault(device_, offsets, read_value<u32>(device_, fault), in.count);
}

void SegmentedReduce::enqueue_without_waiting(const Buffer& in, const Buffer& out,
                                              const Buffer& offsets, const Buffer& fault,
                                              const Buffer& scratch) {
  const auto tables = shares_.prepare_call(in.count, offsets, out, scratch);
  require_buffer("in", in, algebra_.type, in.count);
  require_buffer("out", out, reduce_result_type(algebra_.op, algebra_.type), offsets.count - 1);
  require_apart(device_, in, out);
  const Scalar empty_result = empty_result_of(algebra_.op, algebra_.acc);
  shares_.enqueue_listing(offsets, fault, tables);
  shares_.launch(*reduce_shares_, tables.shares,
                 {in, out, offsets, tables.firsts, fault, tables.tails, tables.fronts},
                 {static_cast<u32>(offsets.count), in.count, empty_result,
                  shares_.prefetch_shares(in.count, offsets.count)});
  shares_.launch(*finish_fronts_, ceil_div(tables.shares, tables.chunk),
                 {out, offsets, tables.firsts, tables.tails, tables.fronts, tables.carries},
                 {tables.shares, tables.chunk, empty_result});
}

}  // namespace lockstep
