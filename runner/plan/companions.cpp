#include "runner/plan/companions.hpp"

#include <fmt/format.h>

#include "suites/kit/data.hpp"

namespace lockstep {
namespace {

LoadedArray load_values(const Companions& given, u64 file_items) {
  const auto asked = given.values_type.empty()
                         ? std::nullopt
                         : std::optional(parse_element_type(given.values_type));
  if (given.values.empty()) {
    const ElementType type =
        asked.value_or(file_items > u64{1} << 32U ? ElementType::u64 : ElementType::u32);
    return {
        tabulate(type, file_items, []<class T>(T, u64 position) { return convert<T>(position); })};
  }
  const ArrayFormat format = format_of(given.values);
  if (format == ArrayFormat::raw && !asked)
    throw UsageError(given.values +
                     ": raw values need their width: -a values=u32 or -a values=u64");
  if (format == ArrayFormat::npy) {
    // Values only move, so any type that is narrow enough travels as its bits.
    LoadedArray own = load_array(given.values, given.values_column, std::nullopt);
    if (!asked || size_of(own.items.type()) <= size_of(*asked)) return own;
  }
  return load_array(given.values, given.values_column, asked);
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
  if (!keys.gaps.empty() && !values.gaps.empty() &&
      inner_gaps(keys.gaps) != inner_gaps(values.gaps))
    throw UsageError(
        path +
        ": the keys and the values have empty cells in different rows, so they cannot be paired");
}

/// The readers' advice is worded for `--input`.
std::string advice_for_values(std::string message) {
  for (const auto& [flag, own] :
       {std::pair<std::string, std::string>("--column", "--values-column"),
        {"give -a type=f64 to accept that", "write it as a float to accept that"}}) {
    if (const size_t at = message.find(flag); at != std::string::npos)
      message.replace(at, flag.size(), own);
  }
  return message;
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
    LoadedArray values;
    try {
      values = load_values(given, input.items.size());
    } catch (const UsageError& error) {
      throw UsageError(advice_for_values(error.what()));
    }
    require_paired(given.values, input, values);
    keep("values", given.values, values);
  }
  if (!given.offsets.empty())
    keep("offsets", given.offsets, load_array(given.offsets, "", ElementType::u64));
  if (!given.primary.empty())
    companions["primary"] = HostArray::of<u64>(ElementType::u64, given.primary);
  return companions;
}

}  // namespace lockstep
