#include "cli/companions.hpp"

#include <fmt/format.h>

#include "suites/kit/data.hpp"

namespace lockstep {
namespace {

/// Each key's row among the table's rows of data, from 0. A row whose cell is empty still counts.
LoadedArray positions_of(const LoadedArray& keys, std::optional<ElementType> asked) {
  const u64 rows = keys.items.size() + keys.gaps.size();
  const auto row_of = [&]<class T>(T, u64 index) {
    return convert<T>(
        index + static_cast<u64>(std::ranges::upper_bound(keys.gaps, index) - keys.gaps.begin()));
  };
  return {tabulate(asked.value_or(rows > u64{1} << 32U ? ElementType::u64 : ElementType::u32),
                   keys.items.size(), row_of),
          {},
          keys.gaps};
}

LoadedArray load_values(const Companions& given, const LoadedArray& keys) {
  const auto asked = given.values_type.empty()
                         ? std::nullopt
                         : std::optional(parse_element_type(given.values_type));
  if (given.values.empty()) return positions_of(keys, asked);
  const ArrayFile file(given.values);
  const ColumnChoice column{given.values_column, "--values-column", "write it as a float"};
  if (file.format() == ArrayFormat::raw && !asked)
    throw UsageError(given.values +
                     ": raw values need their width: -a values=u32 or -a values=u64");
  if (file.format() == ArrayFormat::npy) {
    // Values only move, so any type that is narrow enough travels as its bits.
    LoadedArray own = file.load(column, std::nullopt);
    if (!asked || size_of(own.items.type()) <= size_of(*asked)) return own;
  }
  return file.load(column, asked);
}

void require_paired(const std::string& path, const LoadedArray& keys, const LoadedArray& values) {
  const u64 count = keys.items.size();
  if (values.items.size() != count)
    throw UsageError(
        fmt::format("{} has {} values, for {} keys", path, values.items.size(), count));
  // Leaving out other rows of each would pair a key with another's value.
  const auto inner_gaps = [&](std::vector<size_t> gaps) {
    std::erase(gaps, count);
    return gaps;
  };
  if (inner_gaps(keys.gaps) != inner_gaps(values.gaps))
    throw UsageError(
        path +
        ": the keys and the values have empty cells in different rows, so they cannot be paired");
}

}  // namespace

HostArrays load_companions(const Companions& given, const LoadedArray& input,
                           std::vector<std::string>& warnings) {
  HostArrays companions;
  const auto keep = [&](const char* name, const std::string& path, const LoadedArray& file) {
    companions[name] = file.items;
    for (const auto& warning : file.warnings)
      warnings.push_back(fmt::format("{}: {}", path, warning));
  };
  if (!given.values_output.empty()) {
    const LoadedArray values = load_values(given, input);
    require_paired(given.values, input, values);
    keep("values", given.values, values);
  }
  if (!given.offsets.empty())
    keep("offsets", given.offsets, ArrayFile(given.offsets).load({}, ElementType::u64));
  if (!given.primary.empty())
    companions["primary"] = HostArray::of<u64>(ElementType::u64, given.primary);
  return companions;
}

}  // namespace lockstep
