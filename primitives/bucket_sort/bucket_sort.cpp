#include "primitives/bucket_sort/bucket_sort.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace lockstep {
namespace {

bool asks_for_samples(const BucketSort::Options& options) {
  if (options.shape.algo) return contains(BucketStages::algorithms, *options.shape.algo);
  const BucketSort::Options usual;
  return options.sampled_levels != usual.sampled_levels ||
         options.largest_leaf != usual.largest_leaf;
}

bool needs_radix(const BucketSort::Options& options) {
  return options.values || options.is_descending;
}

SampleSort::Options sample_options(const BucketSort::Options& options) {
  ShapeRequest shape = options.shape;
  if (shape.algo && contains(RadixSort::algorithms, *shape.algo)) shape = {.path = shape.path};
  return {options.type, options.most_items, options.sampled_levels, shape, options.largest_leaf};
}

BySize<RadixSort> radix_sorts(Device& device, const BucketSort::Options& options) {
  const RadixSort::Options radix{options.type, options.values, options.is_descending,
                                 options.most_items, options.shape};
  return {device,
          sizes_to_prepare(device.info(), RadixSort::tuning_key(radix, radix.most_items),
                           options.typical_size,
                           HybridStages::size_limits(device.info(), options.type, options.values)),
          [&](Device& on, u64 size) { return RadixSort(on, radix, size); }};
}

std::variant<BySize<RadixSort>, SampleSort> choose_sort(Device& device,
                                                        const BucketSort::Options& options) {
  if (const std::string why = BucketSort::conflict(options); !why.empty()) throw UsageError(why);
  if (options.shape.algo) index_of_name("algo", *options.shape.algo, BucketSort::algorithms);
  require_one_dimension("bucket_sort", options.shape);
  try {
    if (!asks_for_samples(options)) return radix_sorts(device, options);
  } catch (const Unsupported&) {
    // A fixed shape that leaves no room for the radix sort's cursors may still suit the other.
    if (options.shape.algo || needs_radix(options) || !(options.shape.wg || options.shape.items))
      throw;
  }
  return SampleSort(device, sample_options(options));
}

void require_sound_ranges(Device& device, const Buffer& ranges, u64 keys) {
  require_buffer("ranges", ranges, ElementType::u64, ranges.count);
  if (ranges.count % 2 != 0)
    throw UsageError("'ranges' holds two words for each range, and has an odd number");
  std::vector<std::array<u64, 2>> pairs(ranges.count / 2);
  device.read(ranges, std::as_writable_bytes(std::span(pairs)));
  for (size_t index = 0; index < pairs.size(); ++index) {
    if (const auto [begin, size] = pairs[index]; begin > keys || size > keys - begin)
      throw UsageError(fmt::format("range {}, of {} keys from {} on, passes the end of the {} keys",
                                   index, size, begin, keys));
  }
  std::erase_if(pairs, [](const auto& pair) { return pair[1] == 0; });
  if (!std::ranges::is_sorted(pairs)) std::ranges::sort(pairs);
  const auto first = std::ranges::adjacent_find(
      pairs, [](const auto& a, const auto& b) { return a[0] + a[1] > b[0]; });
  if (first != pairs.end())
    throw UsageError(
        fmt::format("the ranges that begin at {} and at {} overlap", first[0][0], first[1][0]));
}

}  // namespace

std::string BucketSort::conflict(const Options& options) {
  if (size_of(options.type) < 4 || (options.values && size_of(*options.values) < 4))
    return "bucket_sort takes 32- and 64-bit types";
  return needs_radix(options) && asks_for_samples(options)
             ? "values and a descending order need algo=radix or algo=runs"
             : "";
}

BucketSort::BucketSort(Device& device, const Options& options)
    : device_(device), options_(options), algorithm_(choose_sort(device, options)) {}

SampleSort& BucketSort::sample_sort() const {
  if (auto* own = std::get_if<SampleSort>(&algorithm_)) return *own;
  return for_ranges_ ? *for_ranges_ : for_ranges_.emplace(device_, sample_options(options_));
}

const Shape& BucketSort::shape() const {
  const auto* radix = std::get_if<BySize<RadixSort>>(&algorithm_);
  return radix != nullptr ? radix->largest().shape() : sample_sort().shape();
}

u64 BucketSort::scratch_bytes(u64 n) const {
  return std::visit([&](const auto& sort) { return sort.scratch_bytes(n); }, algorithm_);
}

void BucketSort::enqueue(const Buffer& in, const Buffer& out, const Buffer& scratch) {
  if (options_.values) throw UsageError("this sort was prepared for values, and was given none");
  require_buffer("in", in, options_.type, in.count);
  require_buffer("out", out, options_.type, in.count);
  require_apart(device_, in, out);
  require_prepared_size("sort", in.count, options_.most_items);
  if (auto* radix = std::get_if<BySize<RadixSort>>(&algorithm_))
    return radix->at(in.count).enqueue({in, out, in, out}, scratch);
  sample_sort().enqueue(in, out, scratch);
}

void BucketSort::enqueue(const Buffer& in, const Buffer& out, const Buffer& values_in,
                         const Buffer& values_out, const Buffer& scratch) {
  if (!options_.values) throw UsageError("this sort was not prepared for values");
  require_buffer("in", in, options_.type, in.count);
  require_buffer("out", out, options_.type, in.count);
  require_values(device_, {in, out, values_in, values_out}, *options_.values, in.count);
  require_prepared_size("sort", in.count, options_.most_items);
  std::get<BySize<RadixSort>>(algorithm_)
      .at(in.count)
      .enqueue({in, out, values_in, values_out}, scratch);
}

void BucketSort::enqueue_ranges(const Buffer& keys, const Buffer& ranges, const Buffer& spare,
                                const Buffer& scratch) {
  if (needs_radix(options_))
    throw UsageError("ranges are sorted only ascending, and without values");
  require_apart(device_, keys, spare);
  require_sound_ranges(device_, ranges, keys.count);
  sample_sort().enqueue_ranges(keys, ranges, spare, scratch);
}

}  // namespace lockstep
