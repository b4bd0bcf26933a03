#include "primitives/bucket_sort/hybrid_stages.hpp"

#include <fmt/format.h>

#include <cmath>
#include <random>

#include "primitives/common/kernel_parameters.hpp"
#include "primitives/common/key_order.hpp"
#include "primitives/tuning/default_shapes.hpp"
#include "primitives/tuning/tuning.hpp"

namespace lockstep {
namespace {

// An odd number of items, or four times one, keeps the scan of the cells free of bank conflicts.
const DefaultShapes window_defaults("radix_window",
                                    {
                                        {Family::gpu, 640 << 20, "radix", 256, 80, 4, 0, 4},
                                        {Family::gpu, any_size, "radix", 512, 80, 2, 0, 4},
                                        {Family::gpu, any_size, "radix", 256, 120, 4},
                                        {Family::cpu, any_size, "radix", 64, 40},
                                        {Family::checker, any_size, "radix", 64, 40},
                                    });
const DefaultShapes pairs_window_defaults("radix_window_pairs",
                                          {
                                              {Family::gpu, 256 << 20, "radix", 256, 60, 4, 0, 4},
                                              {Family::gpu, any_size, "radix", 512, 60, 2, 0, 4},
                                              {Family::gpu, any_size, "radix", 512, 72, 2},
                                              {Family::cpu, any_size, "radix", 64, 40},
                                              {Family::checker, any_size, "radix", 64, 40},
                                          });
const DefaultShapes survey_defaults("radix_survey", {
                                                        {Family::gpu, any_size, "radix", 256, 16},
                                                        {Family::cpu, any_size, "radix", 64, 8},
                                                        {Family::checker, any_size, "radix", 64, 8},
                                                    });
constexpr std::array<std::string_view, 1> only_algorithm = {"radix"};

/// As in radix_ruler.inc and radix_buckets.inc.
constexpr u64 trials = 3;
constexpr u64 chunk_words = 3;
/// The size of a trial's hash table.
constexpr u64 slots_per_sample = 2;

/// With more, a hybrid sort would save too few passes.
u32 most_digits(ElementType type) { return size_of(type) == 4 ? 2 : 3; }

/// If a key's bucket or cell has m keys on average, about 8 m pairs of these samples share one.
u64 samples_of(u64 n) { return static_cast<u64>(4 * std::sqrt(static_cast<double>(n))); }

bool measures_values(const DeviceInfo& device, ElementType type) {
  return type == ElementType::f32 || (type == ElementType::f64 && device.has(feature::fp64));
}

/// The largest mean sizes of a key's cell at which ranking beats the passes that it saves. The
/// survey's cells are all alike, so where keys are dense it sees them a few times fuller than a
/// window's are.
struct CellLimits {
  u64 all_keys;
  u64 unequal_keys;
};

CellLimits cell_limits(ElementType type, bool has_values) {
  if (size_of(type) == 8) return {24, 24};
  return has_values ? CellLimits{10, 8} : CellLimits{24, 6};
}

u64 most_keys_without_survey(const DeviceInfo& device, ElementType type, bool has_values) {
  if (device.kind != DeviceKind::gpu) return 200;
  if (size_of(type) == 8) return 1 << 14;
  return has_values ? 1 << 21 : 1 << 22;
}

TuningKey window_key(ElementType type, std::optional<ElementType> values, u64 n) {
  return {values ? "radix_window_pairs" : "radix_window", size_of(staged_type(type, values)), n};
}

}  // namespace

bool HybridStages::pays(const DeviceInfo& device, ElementType type, bool has_values, u64 n) {
  return n > most_keys_without_survey(device, type, has_values);
}

std::set<u64> HybridStages::size_limits(const DeviceInfo& device, ElementType type,
                                        std::optional<ElementType> values) {
  if (device.kind != DeviceKind::gpu) return {};
  const TuningKey key = window_key(type, values, 0);
  std::set<u64> limits = DefaultShapes::largest_sizes(device, key.primitive, key.element_bytes);
  limits.insert(most_keys_without_survey(device, type, values.has_value()));
  return limits;
}

std::string HybridStages::ruler_parameters(const DeviceInfo& device, ElementType type,
                                           bool may_be_hybrid) {
  return fmt::format("#define MEASURES_VALUES {:d}\n#define MAY_BE_HYBRID {:d}\n",
                     measures_values(device, type), may_be_hybrid);
}

HybridStages::HybridStages(Device& device, const Options& options)
    : device_(device),
      options_(options),
      rulers_(measures_values(device.info(), options.type) ? 2 : 1),
      // A checker's runs must repeat.
      seed_(device.info().kind == DeviceKind::checker ? 0 : u64{std::random_device()()} << 32U) {
  const DeviceInfo& info = device.info();
  const std::string common = options.key_parameters + ruler_parameters(info, options.type, true);
  const ShapeRequest request{.path = options.path};

  const ElementType word = unsigned_type(size_of(options.type));
  survey_shape_ = resolve_shape(
      device, {"radix_survey", sizeof(u32), 0}, request, only_algorithm, [&](const Shape& shape) {
        return shape.tile() * sizeof(u32) + group_scratch_bytes(shape, info, word) + 32;
      });
  const auto survey = device.build(
      {.parameters = common + algebra_parameters({word, word, Op::max}) +
                     shape_parameters(survey_shape_) +
                     fmt::format("#define MOST_BUCKET_DIGITS {}\n#define SLOTS_PER_SAMPLE {}\n",
                                 most_digits(options.type), slots_per_sample),
       .files = {"radix_survey"},
       .group_size = survey_shape_.wg.x,
       .is_checked_as_written = true});
  draw_samples_ = survey->kernel("draw_samples");
  try_rulers_ = survey->kernel("try_rulers");

  const u64 staged_bytes = size_of(staged_type(options.type, options.values));
  window_shape_ = resolve_shape(
      device, window_key(options.type, options.values, options.size), request, only_algorithm,
      [&](const Shape& shape) {
        return shape.tile() * (staged_bytes + (options.values ? sizeof(u16) : 0)) +
               shape.tile() / 8 + group_scratch_bytes(shape, info, ElementType::u32) + 256;
      });
  const auto windows = device.build(
      {.parameters = common + value_parameters(options.type, options.values) +
                     algebra_parameters({ElementType::u32, ElementType::u32}) +
                     shape_parameters(window_shape_) +
                     fmt::format("#define SPACING {}\n#define RESIDENT_GROUPS {}\n",
                                 options.interleaves_pairs ? 2 : 1, window_shape_.groups_per_unit),
       .files = {"radix_buckets"},
       .group_size = window_shape_.wg.x,
       .is_checked_as_written = true});
  order_buckets_ = windows->kernel("order_buckets");
  sort_chunks_ = windows->kernel("sort_chunks");
  merge_chunks_ = windows->kernel("merge_chunks");
}

/// Above this, windows are half empty, or many buckets do not fit one.
u64 HybridStages::largest_mean_bucket() const { return window_size() * 5 / 8; }

u32 HybridStages::fewest_digits(u64 n) const {
  u32 digits = 1;
  while (n >> (8 * digits) > largest_mean_bucket()) ++digits;
  return digits;
}

bool HybridStages::can_sort(u64 n) const {
  return n <= ~u32{0} && fewest_digits(n) <= most_digits(options_.type);
}

/// The ruler's ends lie the farther out, the fewer samples each group has.
u64 HybridStages::drawing_groups(u64 n) const {
  const u64 wg = survey_shape_.wg.x;
  return std::min({std::clamp<u64>(samples_of(n) / wg, 8, 64), wg, device_.max_groups(wg)});
}

HybridStages::Tables HybridStages::lay_out(u64 n, ScratchLayout& scratch) const {
  const ElementType word = unsigned_type(size_of(options_.type));
  // A bucket has at most one chunk that is not full, and at least one that is.
  return {scratch.take(word, samples_of(n)), scratch.take(word, 2 * drawing_groups(n)),
          scratch.take(ElementType::u32, rulers_ * trials * slots_per_sample * samples_of(n)),
          scratch.take(ElementType::u32, chunk_words * 2 * (n / window_size()))};
}

void HybridStages::enqueue_survey(const Buffer& keys, const Buffer& header, const Tables& tables) {
  const auto n = static_cast<u32>(keys.count);
  const auto samples = static_cast<u32>(samples_of(n));
  const auto groups = static_cast<u32>(drawing_groups(n));
  // Two samples share a part with the probability (mean size of a key's part) / n.
  const auto pairs_at = [&](u64 size) {
    return static_cast<u32>(u64{samples} * samples * size / 2 / n);
  };
  const auto pairs_of_hash = static_cast<u32>(samples / slots_per_sample / 2);
  // One bucket with this share of the keys would have all the pairs that are allowed.
  const double hopeless_share = std::sqrt(static_cast<double>(largest_mean_bucket()) / n);
  const auto hopeless_count = static_cast<u32>(
      12 + 2 * hopeless_share * static_cast<double>(std::min<u64>(samples, survey_shape_.tile())));
  const CellLimits cells = cell_limits(options_.type, options_.values.has_value());

  const Extent& wg = survey_shape_.wg;
  const bool overlaps = options_.path == Path::native;
  launch_groups(device_, *draw_samples_, groups, wg,
                {keys, tables.samples, tables.ends, tables.trials, header},
                {n, samples, fewest_digits(n), seed_}, overlaps);
  launch_groups(device_, *try_rulers_, rulers_ * trials * ceil_div(samples, survey_shape_.tile()),
                wg, {tables.samples, tables.ends, tables.trials, header},
                {n, samples, fewest_digits(n), groups, hopeless_count,
                 pairs_at(largest_mean_bucket()) + pairs_of_hash, pairs_at(cells.all_keys),
                 pairs_at(cells.unequal_keys)},
                overlaps);
}

void HybridStages::enqueue_ordering(const PairBuffers& buffers, u64 n, const Buffer& header,
                                    const Tables& tables) {
  const auto& [from, to, values_from, values_to] = buffers;
  const Extent& wg = window_shape_.wg;
  // Shares differ in their time, so there are several for each resident group, if they stay long.
  const u64 resident = device_.info().compute_units * window_shape_.groups_per_unit;
  const u64 rounds = std::clamp<u64>(n / (12 * window_size() * resident), 1, 4);
  const u64 groups = std::min({ceil_div(n, 2 * wg.x), device_.max_groups(wg.x), resident * rounds});
  const bool overlaps = options_.path == Path::native;
  const std::initializer_list<Buffer> all = {from,      to,     values_from,
                                             values_to, header, tables.chunks};
  launch_groups(device_, *order_buckets_, groups, wg, all, {static_cast<u32>(n)}, overlaps);
  if (n <= window_size()) return;
  // These seldom have work, and then little.
  const u64 few_groups = std::min(groups, device_.info().compute_units);
  launch_groups(device_, *sort_chunks_, few_groups, wg, {from, values_from, header, tables.chunks},
                {static_cast<u32>(n)}, overlaps);
  launch_groups(device_, *merge_chunks_, few_groups, wg, all, {}, overlaps);
}

}  // namespace lockstep
