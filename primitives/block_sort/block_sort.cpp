#include "primitives/block_sort/block_sort.hpp"

#include <fmt/format.h>

#include "primitives/common/kernel_parameters.hpp"
#include "primitives/common/key_order.hpp"
#include "primitives/common/plan_support.hpp"
#include "primitives/tuning/default_shapes.hpp"
#include "primitives/tuning/tuning.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

const DefaultShapes block_sort_defaults("block_sort",
                                        {
                                            {Family::hopper, any_size, "merge", 64, 128},
                                            {Family::gpu, any_size, "merge", 128, 64},
                                            {Family::cpu, any_size, "merge", 32, 32},
                                            {Family::checker, any_size, "merge", 16, 32},
                                        });

// Keys alone, in the network.
const DefaultShapes sort_words_defaults("sort_words",
                                        {
                                            {Family::hopper, any_size, "network", 32, 256, 1, 0, 4},
                                            {Family::hopper, any_size, "network", 64, 256},
                                            {Family::gpu, any_size, "network", 128, 64},
                                            {Family::cpu, any_size, "network", 16, 128},
                                            {Family::checker, any_size, "network", 8, 32},
                                        });

}  // namespace

u64 group_sort_bytes(const Shape& shape, u64 key_bytes, u64 value_bytes) {
  const u64 slots = shape.tile() + shape.tile() / 32 + 2;
  if (shape.algo == "bitonic") return slots * (key_bytes + value_bytes);
  return slots * std::max({key_bytes, value_bytes, shape.algo == "network" ? sizeof(u32) : 1});
}

std::string BlockSort::conflict(const Options& options) {
  const ShapeRequest& shape = options.shape;
  if (shape.items > most_items) return fmt::format("block_sort takes at most {} items", most_items);
  if (shape.algo == "bitonic" && options.is_stable) return "algo=bitonic is not stable";
  if (shape.algo != "network") return "";
  if (!options.comparator.empty()) return "algo=network takes no custom comparator";
  return std::has_single_bit(shape.items.value_or(1))
             ? ""
             : "algo=network needs items to be a power of two";
}

BlockSort::BlockSort(Device& device, const Options& options) : device_(device), options_(options) {
  require_one_dimension("block_sort", options.shape);
  if (const auto problem = conflict(options); !problem.empty()) throw UsageError(problem);
  Options tuned = options;
  tuned.shape.algo = options.shape.algo.value_or("network");
  if (!conflict(tuned).empty()) tuned.shape.algo = "merge";
  const u64 key_bytes = size_of(options.type);
  const u64 value_bytes = options.value_type ? size_of(*options.value_type) : 0;
  const bool is_words = tuned.shape.algo == "network" && value_bytes == 0;
  // Tuning measures the plainest sort, and its algorithm need not suit another.
  const bool is_plain = is_words && !options.is_stable && !options.shape.items;
  if (is_plain) tuned.shape.algo = options.shape.algo;
  shape_ = resolve_shape(
      device,
      {is_words ? "sort_words" : "block_sort", std::max({key_bytes, value_bytes, u64{4}}),
       options.typical_size, is_plain ? "block_sort" : "", options.type},
      tuned.shape, algorithms,
      [&](const Shape& shape) { return group_sort_bytes(shape, key_bytes, value_bytes); });

  std::string parameters =
      key_parameters(options.type,
                     options.is_descending ? KeyOrder::descending : KeyOrder::ascending) +
      shape_parameters(shape_) +
      fmt::format("LOCKSTEP_FUNCTION bool LESS(K a, K b) {{ return {}; }}\n#define ALGO_{}\n",
                  options.comparator.empty() ? "TO_WORD(a) < TO_WORD(b)" : options.comparator,
                  upper_case(shape_.algo));
  if (value_bytes > 0)
    parameters += fmt::format("#define HAS_VALUES 1\ntypedef u{} V;\n", 8 * value_bytes);
  kernel_ = device.build({parameters, {"block_sort_array"}, {}, "", shape_.wg.x})
                ->kernel("block_sort_array");
}

void BlockSort::enqueue(const Buffer& in, const Buffer& out) {
  if (options_.value_type) throw UsageError("this sort was prepared for pairs");
  require_buffer("in", in, options_.type, in.count);
  require_buffer("out", out, options_.type, in.count);
  launch_groups(device_, *kernel_, ceil_div(in.count, shape_.tile()), shape_.wg, {in, out},
                {in.count});
}

void BlockSort::enqueue(const Buffer& in, const Buffer& out, const Buffer& values_in,
                        const Buffer& values_out) {
  if (!options_.value_type) throw UsageError("this sort was prepared for keys alone");
  require_buffer("in", in, options_.type, in.count);
  require_buffer("out", out, options_.type, in.count);
  require_buffer("values_in", values_in, *options_.value_type, in.count);
  require_buffer("values_out", values_out, *options_.value_type, in.count);
  launch_groups(device_, *kernel_, ceil_div(in.count, shape_.tile()), shape_.wg,
                {in, out, values_in, values_out}, {in.count});
}

}  // namespace lockstep
