#include "reference/bwt.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

namespace lockstep::reference {
namespace {

struct Suffix {
  u64 key;
  u32 begin;
};

/// Suffixes in rows [first, second) agree as far as they have been compared.
using Group = std::pair<u32, u32>;

/// Sorts each group by key and gives each suffix the first row that has its key, as its rank.
/// Returns the groups that are left.
std::vector<Group> refine(const std::vector<Group>& groups, std::vector<Suffix>& rows,
                          std::vector<u32>& ranks) {
  std::vector<Group> tied;
  for (const auto& [begin, end] : groups) {
    std::sort(rows.begin() + begin, rows.begin() + end,
              [](const Suffix& a, const Suffix& b) { return a.key < b.key; });
    for (u32 first = begin, row = begin; first < end; first = row) {
      for (; row < end && rows[row].key == rows[first].key; ++row) ranks[rows[row].begin] = first;
      if (row - first > 1) tied.emplace_back(first, row);
    }
  }
  return tied;
}

}  // namespace

// Prefix doubling, in O(n log^2 n): suffixes that agree on `depth` symbols are in the order of
// those that begin `depth` later.
u32 bwt(std::span<const u8> in, std::span<u8> out) {
  const auto n = static_cast<u32>(in.size());
  constexpr u32 first_depth = 7;
  constexpr u32 symbol_bits = 9;
  std::vector<Suffix> rows(n + 1);
  for (u32 begin = 0; begin <= n; ++begin) {
    rows[begin].begin = begin;
    for (u32 at = begin; at < begin + first_depth; ++at) {
      rows[begin].key = rows[begin].key << symbol_bits | (at < n ? in[at] + 1U : 0U);
    }
  }
  std::vector<u32> ranks(n + 1);
  std::vector<Group> tied = refine({{0, n + 1}}, rows, ranks);
  for (u32 depth = first_depth; !tied.empty(); depth *= 2) {
    for (const auto& [begin, end] : tied) {
      for (u32 row = begin; row < end; ++row) rows[row].key = ranks[rows[row].begin + depth];
    }
    tied = refine(tied, rows, ranks);
  }
  for (u32 row = 0; row <= n; ++row) out[row] = rows[row].begin > 0 ? in[rows[row].begin - 1] : 0;
  return ranks[0];
}

bool inverse_bwt(std::span<const u8> in, u64 primary, std::span<u8> out) {
  if (in.size() != out.size() + 1 || primary >= in.size() || in[primary] != 0) return false;
  // The k-th occurrence of a byte in `in` begins the k-th suffix that starts with that byte.
  std::array<u32, 256> next_row{};
  for (const u8 byte : in) ++next_row[byte];
  --next_row[0];
  std::exclusive_scan(next_row.begin(), next_row.end(), next_row.begin(), 1U);
  std::vector<u32> row_of_longer(in.size());
  for (size_t row = 0; row < in.size(); ++row) {
    if (row != primary) row_of_longer[row] = next_row[in[row]]++;
  }
  u32 row = 0;
  for (size_t left = out.size(); left > 0; --left, row = row_of_longer[row]) {
    if (row == primary) return false;
    out[left - 1] = in[row];
  }
  return row == primary;
}

bool inverts_to(std::span<const u8> out, u64 primary, std::span<const u8> in) {
  std::vector<u8> undone(in.size());
  return inverse_bwt(out, primary, undone) && std::ranges::equal(undone, in);
}

}  // namespace lockstep::reference
