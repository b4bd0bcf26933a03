#include "suites/kit/parallel_reference.hpp"

#include "reference/reduce.hpp"
#include "reference/wg_reduce.hpp"
#include "support/arithmetic.hpp"
#include "support/parallel.hpp"

namespace lockstep {

HostArray expected_wg_reduce(Op op, u64 group_size, const HostArray& in) {
  HostArray out(in.type(), in.size());
  const auto reduce_groups = [&](u64 begin, u64 end) {
    reference::wg_reduce(op, group_size, in.slice(begin, end - begin),
                         out.slice(begin, end - begin));
  };
  for_each_chunk(in.size(), reduce_groups, ceil_div(chunk_items, group_size) * group_size);
  return out;
}

HostArray expected_reduce(Op op, const HostArray& in) {
  const HostArray totals(reduce_result_type(op, in.type()), ceil_div(in.size(), chunk_items));
  for_each_chunk(in.size(), [&](u64 begin, u64 end) {
    totals.set(begin / chunk_items, reference::reduce(op, in.slice(begin, end - begin)));
  });
  HostArray out(totals.type(), 1);
  out.set(0, reference::reduce(op, totals));
  return out;
}

HostArray expected_scan(const reference::ScanRule& rule, const HostArray& in, ElementType acc) {
  HostArray out(acc, in.size());
  const HostArray carries(acc, ceil_div(in.size(), chunk_items));
  if (carries.size() > 1) {
    for_each_chunk(in.size(), [&](u64 begin, u64 end) {
      reference::scan({rule.op, rule.transform}, in.slice(begin, end - begin),
                      out.slice(begin, end - begin));
      carries.set(begin / chunk_items, out.at(end - 1));
    });
    reference::scan({rule.op, Transform::identity, ScanMode::exclusive, rule.init}, carries,
                    carries);
  }
  for_each_chunk(in.size(), [&](u64 begin, u64 end) {
    reference::ScanRule piece = rule;
    if (begin > 0) piece.init = carries.at(begin / chunk_items);
    reference::scan(piece, in.slice(begin, end - begin), out.slice(begin, end - begin));
  });
  return out;
}

}  // namespace lockstep
