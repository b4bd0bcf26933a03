#include "runner/plan/companions.hpp"

#include <fmt/format.h>

#include "formats/array_file.hpp"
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

}  // namespace

HostArrays load_companions(const Companions& given, u64 file_items,
                           std::vector<std::string>& warnings) {
  HostArrays companions;
  const auto keep = [&](const char* name, const std::string& path, const LoadedArray& file) {
    companions[name] = file.items;
    for (const auto& warning : file.warnings)
      warnings.push_back(fmt::format("{}: {}", path, warning));
  };
  if (!given.values_output.empty()) {
    keep("values", given.values, load_values(given, file_items));
    if (const u64 count = companions["values"].size(); count != file_items)
      throw UsageError(
          fmt::format("{} has {} values, for {} keys", given.values, count, file_items));
  }
  if (!given.offsets.empty())
    keep("offsets", given.offsets, load_array(given.offsets, "", ElementType::u64));
  if (!given.primary.empty())
    companions["primary"] = HostArray::of<u64>(ElementType::u64, given.primary);
  return companions;
}

}  // namespace lockstep
