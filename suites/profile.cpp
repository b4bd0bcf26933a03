#include "suites/profile.hpp"

#include <set>

#include "core/embedded.hpp"
#include "core/text.hpp"

namespace lockstep {
namespace {

constexpr std::array<std::string_view, 3> cover_names = {"values", "pairs", "all"};

/// Gives an error from `parse` the place in the file that caused it.
template <class Parse>
decltype(auto) parse_at(const JsonView& place, const Parse& parse) {
  const std::string list = join(place.words(), ",");
  try {
    return parse(list);
  } catch (const UsageError& error) {
    place.fail(error.what());
  }
}

std::vector<std::string> parse_values(const Suite& suite, const std::string& name,
                                      const std::string& list) {
  std::vector<std::string_view> names;
  for (const Axis& axis : suite.axes()) names.emplace_back(axis.name);
  const Axis& axis = suite.axes()[index_of_name("axis", name, names)];
  return list == "*" && !axis.words.empty() ? axis.words : axis.parse(list);
}

Sweep parse_sweep(const JsonView& entry) {
  entry.allow_keys({"suite", "cover", "axes", "time"});
  Sweep sweep;
  sweep.suite = parse_at(entry["suite"], [](const std::string& name) { return &find_suite(name); });
  if (const auto cover = entry.find("cover")) {
    sweep.cover = parse_at(*cover, [](const std::string& name) {
      return static_cast<Cover>(index_of_name("cover", name, cover_names));
    });
  }
  for (const auto& member : entry.members_of("axes")) {
    const std::string& axis = member.first;
    auto values = parse_at(member.second, [&](const std::string& list) {
      if (axis == "n" && list == "edges") return std::vector<std::string>{};
      if (axis == "data" && list == "file") return std::vector{list};
      return parse_values(*sweep.suite, axis, list);
    });
    if (axis == "n") {
      sweep.sizes = std::move(values);
    } else {
      sweep.lists.push_back({axis, std::move(values)});
    }
  }
  const auto time = entry.find("time");
  sweep.is_timed = time ? time->flag() : !sweep.sizes.empty();
  return sweep;
}

}  // namespace

bool Sweep::names_file() const {
  return std::any_of(lists.begin(), lists.end(), [](const AxisList& list) {
    return list.axis == "data" && contains(list.values, "file");
  });
}

Profile parse_profile(const JsonView& document) {
  document.require_schema(1);
  document.allow_keys({"schema", "sweeps", "least_samples", "seconds_per_case"});
  Profile profile;
  for (const JsonView& entry : document["sweeps"].items()) {
    profile.sweeps.push_back(parse_sweep(entry));
  }
  if (const auto least = document.find("least_samples")) {
    if (least->count() < 3 || least->count() > 1000) least->fail("expected 3 to 1000");
    profile.sampling.least_samples = least->count();
  }
  if (const auto seconds = document.find("seconds_per_case")) {
    profile.sampling.seconds = seconds->number();
  }
  return profile;
}

Profile stock_profile(const std::string& name) {
  index_of_name("profile", name, stock_profiles);
  return parse_profile(JsonView::parse(embedded_file(name + ".json").value(), name + ".json"));
}

std::vector<std::string> edge_sizes(const Case& shape) {
  std::set<u64> boundaries = {32, 64};
  std::set<u64> sizes = {0, 1, 2, 7, 127};
  const u64 group = shape.fixes("wg") ? Extent::parse(shape["wg"]).total() : 1;
  boundaries.insert(group);
  if (shape.fixes("wg") && shape["items"] != "auto") {
    const u64 tile = group * (shape.has("items") ? shape.count("items") : 1);
    boundaries.insert({tile, 2 * tile});
    // Enough tiles for a carry to cross several, and for small tiles' totals to fill a tile.
    sizes.insert({5 * tile, std::max<u64>(5 * tile + 3, 1031)});
  } else {
    // A tuned choice differs between devices, but is nearly always a power of two.
    const u64 largest_tuned_tile = shape.has("items") ? 1 << 15 : 1 << 10;
    const u64 unit = shape.fixes("items") ? shape.count("items") : group;
    const u64 largest =
        shape.fixes("wg") ? std::min(64 * group, largest_tuned_tile) : largest_tuned_tile;
    for (u64 tile = unit; tile <= largest; tile *= 2) boundaries.insert(tile);
  }
  for (const u64 boundary : boundaries) sizes.insert({boundary - 1, boundary, boundary + 1});
  std::vector<std::string> values;
  values.reserve(sizes.size());
  for (const u64 size : sizes) values.push_back(std::to_string(size));
  return values;
}

}  // namespace lockstep
