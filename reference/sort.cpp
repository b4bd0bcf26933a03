#include "reference/sort.hpp"

#include <vector>

namespace lockstep::reference {

void block_sort(SortOrder order, u64 tile, const HostArray& in, const HostArray& out,
                const HostArray& values_in, const HostArray& values_out) {
  const SortRank rank(in.type(), order);
  std::vector<std::pair<u64, u64>> ranks_and_places;
  for (u64 begin = 0; begin < in.size(); begin += tile) {
    ranks_and_places.clear();
    for (u64 index = begin; index < std::min(begin + tile, in.size()); ++index) {
      ranks_and_places.emplace_back(rank(in.at(index).bits), index);
    }
    std::sort(ranks_and_places.begin(), ranks_and_places.end());
    for (u64 index = 0; index < ranks_and_places.size(); ++index) {
      const u64 source = ranks_and_places[index].second;
      out.set(begin + index, in.at(source));
      if (values_in.size() > 0) values_out.set(begin + index, values_in.at(source));
    }
  }
}

void segmented_sort(SortOrder order, const HostArray& offsets, const HostArray& in,
                    const HostArray& out, const HostArray& values_in, const HostArray& values_out) {
  const auto sort_part = [&](u64 begin, u64 end, u64 tile) {
    const auto part = [&](const HostArray& all) {
      return all.size() == 0 ? all : all.slice(begin, end - begin);
    };
    block_sort(order, tile, part(in), part(out), part(values_in), part(values_out));
  };
  const auto bounds = offsets.as<u64>();
  sort_part(0, bounds.front(), 1);
  for (size_t next = 1; next < bounds.size(); ++next)
    sort_part(bounds[next - 1], bounds[next], in.size());
  sort_part(bounds.back(), in.size(), 1);
}

void sort(const HostArray& in, const HostArray& out) {
  block_sort(SortOrder::ascending, in.size(), in, out);
}

}  // namespace lockstep::reference
