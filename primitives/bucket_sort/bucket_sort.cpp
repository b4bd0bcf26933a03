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

}  // namespace

std::string BucketSort::conflict(const Options& options) {
  if (size_of(options.type) < 4 || (options.values && size_of(*options.values) < 4))
    return "bucket_sort takes 32- and 64-bit types";
  return needs_radix(options) && asks_for_samples(options)
             ? "values and a descending order need algo=radix or algo=runs"
             : "";
}

BucketSort::BucketSort(Device& device, const Options& options)
    : device_(device), options_(options) {
  if (const std::string why = conflict(options); !why.empty()) throw UsageError(why);
  if (options.shape.algo) index_of_name("algo", *options.shape.algo, algorithms);
  require_one_dimension("bucket_sort", options.shape);
  try {
    if (!asks_for_samples(options)) {
      radix_.emplace(device, RadixSort::Options{options.type, options.values, options.is_descending,
                                                options.most_items, options.shape});
      return;
    }
  } catch (const Unsupported&) {
    // A fixed shape that leaves no room for the radix sort's cursors may still suit the other.
    if (options.shape.algo || needs_radix(options) || !(options.shape.wg || options.shape.items))
      throw;
  }
  sample_sort();
}

SampleSort& BucketSort::sample_sort() const {
  if (sample_sort_) return *sample_sort_;
  ShapeRequest shape = options_.shape;
  if (shape.algo && contains(RadixSort::algorithms, *shape.algo)) shape = {.path = shape.path};
  return sample_sort_.emplace(
      device_, SampleSort::Options{options_.type, options_.most_items, options_.sampled_levels,
                                   shape, options_.largest_leaf});
}

u64 BucketSort::scratch_bytes(u64 n) const {
  return radix_ ? radix_->scratch_bytes(n) : sample_sort().scratch_bytes(n);
}

void BucketSort::enqueue(const Buffer& in, const Buffer& out, const Buffer& scratch) {
  if (options_.values) throw UsageError("this sort was prepared for values, and was given none");
  require_buffer("in", in, options_.type, in.count);
  require_buffer("out", out, options_.type, in.count);
  require_apart(device_, in, out);
  require_prepared_size("sort", in.count, options_.most_items);
  radix_ ? radix_->enqueue({in, out, in, out}, scratch) : sample_sort().enqueue(in, out, scratch);
}

void BucketSort::enqueue(const Buffer& in, const Buffer& out, const Buffer& values_in,
                         const Buffer& values_out, const Buffer& scratch) {
  if (!options_.values || !radix_) throw UsageError("this sort was not prepared for values");
  require_buffer("in", in, options_.type, in.count);
  require_buffer("out", out, options_.type, in.count);
  require_values(device_, {in, out, values_in, values_out}, *options_.values, in.count);
  require_prepared_size("sort", in.count, options_.most_items);
  radix_->enqueue({in, out, values_in, values_out}, scratch);
}

void BucketSort::enqueue_ranges(const Buffer& keys, const Buffer& ranges, const Buffer& spare,
                                const Buffer& scratch) {
  if (needs_radix(options_))
    throw UsageError("ranges are sorted only ascending, and without values");
  sample_sort().enqueue_ranges(keys, ranges, spare, scratch);
}

}  // namespace lockstep
