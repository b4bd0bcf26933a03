#include "reference/buckets.hpp"

#include <cmath>
#include <numeric>
#include <vector>

namespace lockstep::reference {
namespace {

/// Calls `visit(index, entry)` with each item's entry in a table of this size.
template <class Visit>
void for_each_entry(const HostArray& in, const HostArray& pivots, u64 share, u64 table_size,
                    const Visit& visit) {
  const u64 groups = table_size / (pivots.size() + 1);
  visit_type(in.type(), [&]<class T>(T) {
    const auto items = in.as<T>();
    const auto bounds = pivots.as<T>();
    for (u64 index = 0; index < items.size(); ++index) {
      visit(index, bucket_of(items[index], bounds) * groups + index / share);
    }
  });
}

}  // namespace

void count_buckets(const HostArray& in, const HostArray& pivots, u64 share,
                   const HostArray& counts) {
  const auto table = counts.as<u64>();
  std::fill(table.begin(), table.end(), 0);
  for_each_entry(in, pivots, share, table.size(), [&](u64, u64 entry) { ++table[entry]; });
}

void bucket_offsets(const HostArray& counts, const HostArray& offsets, const HostArray& starts) {
  const auto table = counts.as<u64>();
  std::exclusive_scan(table.begin(), table.end(), offsets.as<u64>().begin(), u64{0});
  const u64 buckets = starts.size() - 1;
  for (u64 bucket = 0; bucket < buckets; ++bucket) {
    starts.set(bucket, offsets.at(bucket * (table.size() / buckets)));
  }
  starts.as<u64>().back() = offsets.as<u64>().back() + table.back();
}

void scatter_buckets(const HostArray& in, const HostArray& pivots, u64 share,
                     const HostArray& offsets, const HostArray& out) {
  std::vector<u64> next(offsets.as<u64>().begin(), offsets.as<u64>().end());
  for_each_entry(in, pivots, share, next.size(),
                 [&](u64 index, u64 entry) { out.set(next[entry]++, in.at(index)); });
}

void choose_pivots(const HostArray& in, const HostArray& pivots) {
  const u64 buckets = pivots.size() + 1;
  const u64 stride = std::max<u64>(1, in.size() / (16 * buckets));
  std::vector<Scalar> sample;
  for (u64 index = 0; index < in.size(); index += stride) {
    if (!std::isnan(in.at(index).number())) sample.push_back(in.at(index));
  }
  if (sample.empty()) sample.push_back({in.type(), 0});
  std::stable_sort(sample.begin(), sample.end(),
                   [](Scalar a, Scalar b) { return a.number() < b.number(); });
  for (u64 index = 0; index < pivots.size(); ++index) {
    pivots.set(index, sample[(index + 1) * sample.size() / buckets]);
  }
}

}  // namespace lockstep::reference
