// CUB's nearest equivalents of the bucket primitives: HistogramRange or HistogramEven for the
// counts, a radix sort on the top 10 bits for a partition by even pivots, and DeviceRadixSort. The
// small kernels around them only translate to and from the contract's buffers, in a few
// microseconds.

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>

#include "peers/cub/cub_peer.cuh"

namespace lockstep::cub_peer {
namespace {

using Entry = unsigned long long;

__global__ void close_levels(const float* pivots, float* levels, int buckets) {
  for (int level = threadIdx.x; level <= buckets; level += blockDim.x) {
    levels[level] = level == 0 ? -INFINITY : level == buckets ? INFINITY : pivots[level - 1];
  }
}

__global__ void spread_counts(const unsigned* histogram, Entry* counts, int buckets, Entry groups) {
  for (int bucket = threadIdx.x; bucket < buckets; bucket += blockDim.x)
    counts[bucket * groups] = histogram[bucket];
}

class Histogram : public CubOperation {
 public:
  explicit Histogram(const Request& request)
      : CubOperation(request),
        buckets_(std::stoi(request.axes.at("buckets"))),
        is_even_(request.axes.at("type") == "u32") {
    run(nullptr, nullptr, nullptr, nullptr);
  }

  std::uint64_t scratch_bytes() const override { return 2 * table_bytes + storage_bytes; }
  bool takes_nan() const override { return false; }

  void enqueue(const Arguments& arguments) override {
    char* scratch = arguments.scratch.pointer<char>();
    auto* levels = reinterpret_cast<float*>(scratch);
    auto* histogram = reinterpret_cast<unsigned*>(scratch + table_bytes);
    const plugin::Memory& counts = arguments.buffers.at("counts");
    if (!is_even_) {
      close_levels<<<1, 1024, 0, stream>>>(arguments.buffers.at("pivots").pointer<float>(), levels,
                                           buckets_);
    }
    run(scratch + 2 * table_bytes, arguments.buffers.at("in").pointer<float>(), levels, histogram);
    check(cudaMemsetAsync(counts.pointer<Entry>(), 0, counts.count * sizeof(Entry), stream));
    spread_counts<<<1, 1024, 0, stream>>>(histogram, counts.pointer<Entry>(), buckets_,
                                          counts.count / buckets_);
    check(cudaGetLastError());
  }

 private:
  static constexpr std::size_t table_bytes = 1 << 15;

  void run(void* storage, const float* in, const float* levels, unsigned* histogram) {
    using cub::DeviceHistogram;
    check(is_even_ ? DeviceHistogram::HistogramEven(
                         storage, storage_bytes, reinterpret_cast<const unsigned*>(in), histogram,
                         buckets_ + 1, 0LL, 1LL << 32, n, stream)
                   : DeviceHistogram::HistogramRange(storage, storage_bytes, in, histogram,
                                                     buckets_ + 1, levels, n, stream));
  }

  int buckets_;
  bool is_even_;
};

template <class T>
class RadixSort : public CubOperation {
 public:
  explicit RadixSort(const Request& request, int first_bit = 0)
      : CubOperation(request), first_bit_(first_bit) {
    run(nullptr, nullptr, nullptr);
  }

  bool takes_nan() const override { return false; }

  void enqueue(const Arguments& arguments) override {
    run(arguments.scratch.pointer<void>(), arguments.buffers.at("in").pointer<T>(),
        arguments.buffers.at("out").pointer<T>());
  }

 private:
  void run(void* storage, const T* in, T* out) {
    check(cub::DeviceRadixSort::SortKeys(storage, storage_bytes, in, out, n, first_bit_,
                                         8 * sizeof(T), stream));
  }

  int first_bit_;
};

constexpr int below_top_digit = 22;

__global__ void find_starts(const unsigned* sorted, int n, Entry* starts) {
  const unsigned bucket = blockIdx.x * blockDim.x + threadIdx.x;
  int low = 0;
  for (int high = n; low < high;) {
    const int middle = low + (high - low) / 2;
    sorted[middle] >> below_top_digit < bucket ? low = middle + 1 : high = middle;
  }
  starts[bucket] = low;
}

class TopDigitSort : public RadixSort<unsigned> {
 public:
  explicit TopDigitSort(const Request& request) : RadixSort(request, below_top_digit) {}

  void enqueue(const Arguments& arguments) override {
    RadixSort::enqueue(arguments);
    // One work-item for each of the 1025 starts.
    find_starts<<<41, 25, 0, stream>>>(arguments.buffers.at("out").pointer<unsigned>(), n,
                                       arguments.buffers.at("starts").pointer<Entry>());
    check(cudaGetLastError());
  }
};

}  // namespace

std::unique_ptr<Operation> prepare_bucket_partition(const Request& request) {
  if (request.axes.at("stage") == "count") return std::make_unique<Histogram>(request);
  return std::make_unique<TopDigitSort>(request);
}

std::unique_ptr<Operation> prepare_bucket_sort(const Request& request) {
  return make_for_type<RadixSort>(request);
}

}  // namespace lockstep::cub_peer
