#include "suites/kit/sort_check.hpp"

#include <fmt/format.h>

#include <boost/sort/block_indirect_sort/block_indirect_sort.hpp>
#include <set>

#include "reference/buckets.hpp"
#include "suites/kit/comparison.hpp"
#include "suites/kit/data.hpp"
#include "suites/kit/hard_data.hpp"

namespace lockstep {
namespace {

using reference::SortOrder;
using reference::SortRank;

template <class Word>
void sort_in_parallel(const HostArray& keys) {
  const auto words = keys.as<Word>();
  const SortRank rank(keys.type(), SortOrder::ascending);
  const auto change_all = [&](const auto& change) {
    for_each_chunk(words.size(), [&](u64 begin, u64 end) {
      for (u64 index = begin; index < end; ++index)
        words[index] = static_cast<Word>(change(words[index]));
    });
  };
  change_all(rank);
  boost::sort::block_indirect_sort(words.data(), words.data() + words.size(), usable_cores());
  // Ranking mirrors the negative floats and then flips the sign, and each step undoes itself.
  const u64 flip = rank(0);
  change_all([&](Word word) { return rank(word ^ flip) ^ flip; });
}

using Pair = std::pair<u64, u64>;

std::vector<Pair> sorted_pairs(const HostArrays& arrays, u64 begin, u64 end) {
  const auto values = arrays.find("values_out");
  std::vector<Pair> pairs;
  for (u64 index = begin; index < end; ++index) {
    pairs.emplace_back(arrays.at("out").at(index).bits,
                       values == arrays.end() ? 0 : values->second.at(index).bits);
  }
  std::sort(pairs.begin(), pairs.end());
  return pairs;
}

/// Logs the first position of a run of ties whose pair is not one of the expected ones.
void check_ties(const HostArrays& expected, const HostArrays& outputs, u64 begin, u64 end,
                DifferenceLog& log) {
  const std::vector<Pair> pairs = sorted_pairs(expected, begin, end);
  if (pairs == sorted_pairs(outputs, begin, end)) return;
  std::multiset<Pair> unused(pairs.begin(), pairs.end());
  const auto show = [](const HostArrays& arrays, u64 index) {
    const auto values = arrays.find("values_out");
    return arrays.at("out").at(index).text() +
           (values == arrays.end() ? "" : " with value " + values->second.at(index).text());
  };
  for (u64 index = begin; index < end; ++index) {
    const auto found = unused.find(sorted_pairs(outputs, index, index + 1)[0]);
    if (found == unused.end()) {
      const char* others = end - begin > 1 ? ", or another of its ties" : "";
      return log.add(index, show(expected, index) + others, show(outputs, index), 1);
    }
    unused.erase(found);
  }
}

std::optional<Difference> check_starts(const HostArray& starts, u64 n) {
  const auto values = starts.as<u64>();
  for (u64 index = 0; index < values.size(); ++index) {
    const u64 least = index + 1 == values.size() ? n : index == 0 ? 0 : values[index - 1];
    const u64 most = index == 0 ? 0 : n;
    if (values[index] >= least && values[index] <= most) continue;
    return Difference{"starts", index, fmt::format("{} to {}", least, most),
                      starts.at(index).text(), 1};
  }
  return std::nullopt;
}

}  // namespace

HostArray sorted_copy(const HostArray& keys) {
  HostArray sorted(keys.type(), keys.size());
  if (keys.size() < 1 << 16 || size_of(keys.type()) < 4) {
    reference::sort(keys, sorted);
    return sorted;
  }
  for_each_chunk(keys.bytes().size(), [&](u64 begin, u64 end) {
    std::memcpy(&sorted.bytes()[begin], &keys.bytes()[begin], end - begin);
  });
  (size_of(keys.type()) == 4 ? sort_in_parallel<u32> : sort_in_parallel<u64>)(sorted);
  return sorted;
}

HostArray sorting_order(SortOrder order, const HostArray& keys) {
  const SortRank rank(keys.type(), order);
  const HostArray pairs(ElementType::u64, 2 * keys.size());
  auto* ranks_and_places = reinterpret_cast<Pair*>(pairs.bytes().data());
  for_each_chunk(keys.size(), [&](u64 begin, u64 end) {
    for (u64 index = begin; index < end; ++index)
      ranks_and_places[index] = {rank(keys.at(index).bits), index};
  });
  boost::sort::block_indirect_sort(ranks_and_places, ranks_and_places + keys.size(),
                                   usable_cores());
  return tabulate(ElementType::u64, keys.size(), [&]<class T>(T, u64 index) {
    return convert<T>(ranks_and_places[index].second);
  });
}

Verdict check_unstable(SortOrder order, u64 tile, const HostArrays& expected,
                       const HostArrays& outputs) {
  const auto is_same = [&](const auto& entry) {
    return !compare_bits(entry.first, entry.second, outputs.at(entry.first));
  };
  if (std::all_of(expected.begin(), expected.end(), is_same)) return {};
  const HostArray& keys = expected.at("out");
  const SortRank rank(keys.type(), order);
  DifferenceLog log("out");
  const auto check_tiles = [&](u64 begin, u64 end) {
    for (u64 first = begin, index = begin + 1; first < end; ++index) {
      if (index < end && index % tile != 0 &&
          rank(keys.at(index).bits) == rank(keys.at(first).bits))
        continue;
      check_ties(expected, outputs, std::exchange(first, index), index, log);
    }
  };
  for_each_chunk(keys.size(), check_tiles, ceil_div(chunk_items, tile) * tile);
  return {log.first()};
}

Verdict check_buckets(const HostArray& sorted_in, const HostArray& pivots, const HostArray& starts,
                      const HostArray& out) {
  if (auto wrong = check_starts(starts, out.size())) return {wrong};
  const auto bounds = starts.as<u64>();
  DifferenceLog log("out");
  visit_type(out.type(), [&]<class T>(T) {
    const auto items = out.as<T>();
    const auto limits = pivots.as<T>();
    for_each_chunk(items.size(), [&](u64 begin, u64 end) {
      u64 bucket = 0;
      u64 wrong = 0;
      for (u64 index = begin; index < end; ++index) {
        while (bounds[bucket + 1] <= index) ++bucket;
        const auto item = arithmetic(items[index]);
        const bool is_inside = (bucket == 0 || !(item < arithmetic(limits[bucket - 1]))) &&
                               (bucket == limits.size() || item < arithmetic(limits[bucket]));
        if (is_inside || wrong++ > 0) continue;
        log.add(index, fmt::format("an item of bucket {}", bucket),
                fmt::format("{}, of bucket {}", out.at(index).text(),
                            reference::bucket_of(items[index], limits)),
                0);
      }
      if (wrong > 0) log.add(end, "", "", wrong);
    });
  });
  if (log.first()) return {log.first()};
  auto lost = compare_bits("out", sorted_in, sorted_copy(out));
  if (lost) {
    lost->actual += " once sorted";
    return {lost};
  }
  u64 largest = 0;
  for (u64 bucket = 0; bucket <= pivots.size(); ++bucket) {
    largest = std::max(largest, bounds[bucket + 1] - bounds[bucket]);
  }
  const double mean = static_cast<double>(out.size()) / static_cast<double>(pivots.size() + 1);
  return {std::nullopt,
          {{"largest_bucket_to_mean", largest == 0 ? 0 : static_cast<double>(largest) / mean}}};
}

std::vector<TrialRecipe> key_trials(const Case& subject, const Layout& layout,
                                    const DataSource& source, const std::string& key,
                                    const std::function<Trial(const HostArray&)>& make) {
  const u64 n = subject.count("n");
  const ElementType type = subject.type();
  const auto own_keys = [=, kind = subject["data"]] {
    return kind == "file" ? source.file->slice(0, n) : generate(kind, type, n, source.seed);
  };
  std::vector<TrialRecipe> recipes = {
      {subject["data"] + " data", key, [=] { return make(own_keys()); }}};
  if (n == 0) return recipes;
  if (tries_a_changed_item(n, layout)) {
    recipes.push_back({"the same data with one item changed", key,
                       [=] { return make(with_item_changed(own_keys(), source.seed)); }, true});
  }
  const std::string extra_key = key + hard_key(type, layout);
  if (n <= 1 << 20) {
    const char* kind = layout.takes_nan || !is_float(type) ? "extremes" : "few_unique";
    recipes.push_back({"extremes and ties", extra_key,
                       [=] { return make(generate(kind, type, n, source.seed + n)); }});
  }
  std::vector<TrialRecipe> extras;
  for (const HardData& hard : hard_values(type, n, source.seed, layout)) {
    extras.push_back({hard.name, extra_key, [=] { return make(hard.make()); }});
  }
  add_affordable(recipes, std::move(extras), n, layout);
  return recipes;
}

}  // namespace lockstep
