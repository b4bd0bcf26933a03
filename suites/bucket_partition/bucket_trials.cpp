#include "suites/bucket_partition/bucket_trials.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/finding.hpp"
#include "primitives/bucket_partition/bucket_partition.hpp"
#include "reference/buckets.hpp"
#include "suites/kit/comparison.hpp"
#include "suites/kit/data.hpp"
#include "suites/kit/sort_check.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

constexpr ElementType entry = ElementType::u64;

HostArray given_pivots(const Case& subject, const HostArray& in) {
  if (auto listed = listed_pivots(subject)) return *listed;
  const u64 buckets = subject.count("buckets");
  if (subject["pivots"] == "even") {
    const u64 step = ~u64{0} / buckets + 1;
    return tabulate(in.type(), buckets - 1,
                    [&]<class T>(T, u64 index) { return value_at<T>((index + 1) * step); });
  }
  HostArray pivots(in.type(), buckets - 1);
  reference::choose_pivots(in, pivots);
  return pivots;
}

/// The reference, on each group's share at once.
HostArray expected_counts(const HostArray& in, const HostArray& pivots, u64 groups) {
  const u64 buckets = pivots.size() + 1;
  const u64 share = BucketPartition::share_length(in.size(), groups);
  HostArray counts(entry, buckets * groups);
  const auto count_share = [&](u64 group, u64) {
    const u64 begin = std::min(group * share, in.size());
    const HostArray column(entry, buckets);
    reference::count_buckets(in.slice(begin, std::min(share, in.size() - begin)), pivots, share,
                             column);
    for (u64 bucket = 0; bucket < buckets; ++bucket)
      counts.set(bucket * groups + group, column.at(bucket));
  };
  for_each_chunk(groups, count_share, 1);
  return counts;
}

HostArray row_totals(const HostArray& counts, u64 groups) {
  return tabulate(entry, counts.size() / groups, [&]<class T>(T, u64 bucket) {
    const auto row = counts.as<u64>().subspan(bucket * groups, groups);
    return convert<T>(std::accumulate(row.begin(), row.end(), u64{0}));
  });
}

/// Another implementation may deal the items to its groups in any way.
Verdict check_counts(const Trial& trial, const HostArrays& outputs, const Layout& layout) {
  if (layout.is_lockstep) return check_bits(trial, outputs, layout);
  const u64 groups = outputs.at("counts").size() / (trial.inputs.at("pivots").size() + 1);
  auto difference = compare_bits("counts", row_totals(trial.expected.at("counts"), groups),
                                 row_totals(outputs.at("counts"), groups));
  if (!difference) return {};
  difference->actual += fmt::format(" over the row of bucket {}", difference->index);
  difference->index *= groups;
  return {difference};
}

Verdict check_chosen(const HostArray& sorted_in, const HostArrays& outputs, bool is_uniform) {
  const HostArray& pivots = outputs.at("pivots");
  if (const auto fault = BucketPartition::pivot_fault(pivots); !fault.empty()) {
    throw FindingError(Finding::Kind::mismatch, "the chosen pivots are wrong: " + fault);
  }
  Verdict verdict = check_buckets(sorted_in, pivots, outputs.at("starts"), outputs.at("out"));
  const auto starts = outputs.at("starts").as<u64>();
  const u64 most = 4 * ceil_div(sorted_in.size(), pivots.size() + 1);
  for (u64 bucket = 0; is_uniform && !verdict.difference && bucket <= pivots.size(); ++bucket) {
    if (starts[bucket + 1] - starts[bucket] <= most) continue;
    verdict.difference = {"starts", bucket + 1,
                          fmt::format("at most {}, for 4 times the mean", starts[bucket] + most),
                          std::to_string(starts[bucket + 1]), 1};
  }
  return verdict;
}

}  // namespace

u64 groups_of(const Case& subject) {
  return subject.fixes("groups") ? subject.count("groups")
                                 : BucketPartition::usual_groups(subject.count("n"));
}

std::optional<HostArray> listed_pivots(const Case& subject) {
  const auto words = split(subject["pivots"], ':');
  if (!parse_number(words[0])) return std::nullopt;
  HostArray pivots(subject.type(), words.size());
  for (size_t index = 0; index < words.size(); ++index)
    pivots.set(index, parse_scalar(pivots.type(), words[index]));
  return pivots;
}

Trial bucket_trial(const Case& subject, const HostArray& in, bool is_uniform) {
  if (subject["pivots"] == "chosen") {
    const auto check = [is_uniform, sorted_in = sorted_copy(in)](
                           const Trial&, const HostArrays& outputs, const Layout&) {
      return check_chosen(sorted_in, outputs, is_uniform);
    };
    return {{{"in", in}}, {}, {}, check};
  }
  const std::string& stage = subject["stage"];
  const HostArray pivots = given_pivots(subject, in);
  const HostArray counts = expected_counts(in, pivots, groups_of(subject));
  if (stage == "count")
    return {{{"in", in}, {"pivots", pivots}}, {}, {{"counts", counts}}, check_counts};

  const HostArray offsets(entry, counts.size());
  const HostArray starts(entry, pivots.size() + 2);
  reference::bucket_offsets(counts, offsets, starts);
  if (stage == "offsets")
    return {{{"counts", counts}}, {}, {{"offsets", offsets}, {"starts", starts}}, check_bits};

  const auto check = [=, sorted_in = sorted_copy(in)](const Trial& self, const HostArrays& outputs,
                                                      const Layout& layout) {
    const Verdict exact = check_bits(self, outputs, layout);
    return exact.difference ? exact : check_buckets(sorted_in, pivots, starts, outputs.at("out"));
  };
  if (stage == "scatter")
    return {{{"in", in}, {"pivots", pivots}, {"offsets", offsets}}, {}, {}, check};
  return {{{"in", in}, {"pivots", pivots}}, {}, {{"starts", starts}}, check};
}

}  // namespace lockstep
