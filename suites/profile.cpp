#include "suites/profile.hpp"

#include <fmt/format.h>

#include <set>

#include "support/harness_files.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

constexpr std::array<std::string_view, 3> cover_names = {"values", "pairs", "all"};
constexpr size_t most_paired_values = 1000;

std::vector<std::string> parse_values(const Suite& suite, const std::string& name,
                                      const std::string& list) {
  std::vector<std::string_view> names;
  for (const Axis& axis : suite.axes()) names.emplace_back(axis.name);
  const Axis& axis = suite.axes()[index_of_name("axis", name, names)];
  return list == "*" && !axis.words.empty() ? axis.words : axis.parse(list);
}

std::vector<std::string> parse_list(const Suite& suite, const std::string& axis,
                                    const JsonView& values) {
  const std::string list = join(values.words(), ",");
  if (axis == "data" && list == "file") return {list};
  return values.explained([&] { return parse_values(suite, axis, list); });
}

void set_axis(Sweep& sweep, const std::string& axis, std::vector<std::string> values) {
  if (axis == "n" && !sweep.suite->lists_its_sizes()) {
    sweep.sizes = std::move(values);
  } else {
    sweep.lists.push_back({axis, std::move(values)});
  }
}

/// One sweep for each position in the paired lists.
std::vector<Sweep> pair_axes(const Sweep& crossed, const JsonView& entry) {
  std::vector<Sweep> sweeps;
  for (const auto& [axis, list] : entry.members_of("paired")) {
    const auto axes = entry.find("axes");
    if (axes && axes->find(axis)) list.fail("expected an axis that is not also under \"axes\"");
    const auto values = list.items();
    if (values.empty() || values.size() > most_paired_values)
      list.fail(fmt::format("expected 1 to {} values", most_paired_values));
    if (sweeps.empty()) sweeps.resize(values.size(), crossed);
    if (values.size() != sweeps.size())
      list.fail(fmt::format("expected {} values, as the first paired axis has, found {}",
                            sweeps.size(), values.size()));
    for (size_t index = 0; index < values.size(); ++index) {
      set_axis(sweeps[index], axis, parse_list(*crossed.suite, axis, values[index]));
    }
  }
  return sweeps.empty() ? std::vector{crossed} : sweeps;
}

std::vector<Sweep> parse_sweeps(const JsonView& entry) {
  entry.allow_keys({"suite", "cover", "axes", "paired", "exclude", "time", "backends"});
  Sweep crossed;
  crossed.suite = &entry["suite"].parsed(find_suite);
  if (const auto cover = entry.find("cover")) {
    crossed.cover = cover->parsed([](const std::string& name) {
      return static_cast<Cover>(index_of_name("cover", name, cover_names));
    });
  }
  for (const auto& [axis, values] : entry.members_of("axes")) {
    if (axis == "n" && join(values.words(), ",") == "edges" && !crossed.suite->lists_its_sizes())
      continue;
    set_axis(crossed, axis, parse_list(*crossed.suite, axis, values));
  }
  if (entry.find("backends")) crossed.languages = 0;
  for (const JsonView& backend : entry.items_of("backends")) {
    constexpr std::array<std::string_view, 3> by_language = {"cpu", "opencl", "hip"};
    const size_t language = backend.parsed(
        [&](const std::string& name) { return index_of_name("backend", name, by_language); });
    crossed.languages |= static_cast<u8>(1U << language);
  }
  for (const JsonView& exclusion : entry.items_of("exclude")) {
    auto& lists = crossed.exclusions.emplace_back();
    for (const auto& [axis, values] : exclusion.members())
      lists.push_back({axis, parse_list(*crossed.suite, axis, values)});
    if (lists.empty()) exclusion.fail("expected at least one axis");
  }
  std::vector<Sweep> sweeps = pair_axes(crossed, entry);
  const auto time = entry.find("time");
  for (Sweep& sweep : sweeps) sweep.is_timed = time ? time->flag() : sweep.names_sizes();
  return sweeps;
}

}  // namespace

bool is_excluded(const Case& subject, const Exclusions& exclusions) {
  const auto holds = [&](const AxisList& list) {
    return contains(list.values, subject[list.axis]);
  };
  return std::ranges::any_of(exclusions,
                             [&](const auto& lists) { return std::ranges::all_of(lists, holds); });
}

bool Sweep::names_sizes() const {
  const auto axes = suite->size_axes();
  return !sizes.empty() || std::ranges::any_of(lists, [&](const AxisList& list) {
    return contains(axes, list.axis);
  });
}

bool Sweep::names_file() const {
  return std::any_of(lists.begin(), lists.end(), [](const AxisList& list) {
    return list.axis == "data" && contains(list.values, "file");
  });
}

Profile parse_profile(const JsonView& document) {
  document.require_schema(1);
  document.allow_keys(
      {"schema", "sweeps", "least_samples", "seconds_per_case", "target_error", "host_passes"});
  Profile profile;
  for (const JsonView& entry : document["sweeps"].items()) {
    std::ranges::move(parse_sweeps(entry), std::back_inserter(profile.sweeps));
  }
  if (const auto least = document.find("least_samples")) {
    if (least->count() < 3 || least->count() > 1000) least->fail("expected 3 to 1000");
    profile.sampling.least_samples = least->count();
  }
  if (const auto seconds = document.find("seconds_per_case")) {
    profile.sampling.seconds = seconds->number();
    if (seconds->number() < 0 || seconds->number() > 3600) seconds->fail("expected 0 to 3600");
  }
  if (const auto passes = document.find("host_passes")) {
    if (passes->count() < 1 || passes->count() > 20) passes->fail("expected 1 to 20");
    profile.sampling.host_passes = passes->count();
  }
  if (const auto target = document.find("target_error")) {
    profile.sampling.target_error = target->number();
    if (target->number() < 0 || target->number() >= 1)
      target->fail("expected a share, such as 0.002");
  }
  return profile;
}

// smoke: a first look, in tuned shapes and a few awkward ones, with a few timings.
// quick: every value of every axis, at the edges of its shape, in few kernel builds. Values that
// many devices skip have sweeps of their own, so that they take no other value with them. full:
// every valid pair of values, at the edges of its shape, and the large sizes. bench: tuned shapes
// at large sizes, on uniform data, with more samples.
Profile stock_profile(const std::string& name) {
  index_of_name("profile", name, stock_profiles);
  Profile profile;
  if (name == "bench") profile.sampling = {.least_samples = 21, .seconds = 0.5, .host_passes = 3};
  for (const Suite* suite : built_in_suites()) {
    const std::string file = suite->name() + "_profiles.json";
    for (const JsonView& entry : JsonView::parse(harness_file(file).value(), file)[name].items()) {
      std::ranges::move(parse_sweeps(entry), std::back_inserter(profile.sweeps));
    }
  }
  for (Sweep& sweep : profile.sweeps) sweep.is_stock = true;
  return profile;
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
