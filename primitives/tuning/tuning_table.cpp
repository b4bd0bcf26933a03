#include "primitives/tuning/tuning_table.hpp"

#include <nlohmann/json.hpp>

#include "primitives/shape.hpp"
#include "support/embedded.hpp"
#include "support/json_view.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lockstep {
namespace {

/// These need a feature or a type, or rely on groups that run side by side for their speed.
bool is_safe_elsewhere(const TunedShape& shape) {
  return !contains(std::array{"single_pass", "builtin", "atomic"}, shape.algo);
}

u64 count_within(const JsonView& value, u64 most) {
  if (value.count() < 1 || value.count() > most)
    value.fail("expected 1 to " + std::to_string(most));
  return value.count();
}

TunedShape parse_shape(const JsonView& json) {
  json.allow_keys({"suite", "type", "size", "algo", "wg", "items"});
  std::vector<std::string_view> sizes;
  sizes.reserve(size_classes.size());
  for (const SizeClass& size : size_classes) sizes.emplace_back(size.name);
  json["size"].parsed([&](const std::string& name) { index_of_name("size", name, sizes); });
  return {json["suite"].text(),
          name_of(json["type"].parsed(parse_element_type)),
          json["size"].text(),
          json["algo"].text(),
          count_within(json["wg"], 1 << 16),
          count_within(json["items"], max_items_per_work_item)};
}

}  // namespace

const SizeClass& size_class_of(u64 items) {
  return *std::ranges::find_if(size_classes,
                               [&](const SizeClass& size) { return items <= size.most_items; });
}

TunedDevice TunedDevice::of(const DeviceInfo& device) {
  return {device.name, device.vendor, device.language == Language::hip ? "hip" : "opencl",
          name_of(device.kind), device.architecture};
}

TuningTable TuningTable::read(const fs::path& path) {
  std::error_code absent;
  return fs::exists(path, absent)
             ? parse(read_text_file(path, JsonView::largest_written_file), path)
             : TuningTable{};
}

TuningTable TuningTable::parse(std::string_view text, const std::string& origin) {
  const JsonView document = JsonView::parse(text, origin);
  document.require_schema(schema);
  document.allow_keys({"schema", "devices"});
  TuningTable table;
  for (const JsonView& entry : document["devices"].items()) {
    entry.allow_keys({"name", "vendor", "language", "kind", "shapes"});
    const TunedDevice device{entry["name"].text(), entry["vendor"].text(), entry["language"].text(),
                             entry["kind"].text()};
    for (const JsonView& shape : entry["shapes"].items())
      table.entries_.emplace_back(device, parse_shape(shape));
  }
  return table;
}

void TuningTable::set(const TunedDevice& device, const TunedShape& shape) {
  std::erase_if(entries_, [&](const auto& entry) {
    const TunedShape& old = entry.second;
    return entry.first == device && std::tie(old.suite, old.type, old.size_class) ==
                                        std::tie(shape.suite, shape.type, shape.size_class);
  });
  entries_.emplace_back(device, shape);
}

void TuningTable::append(const TuningTable& later) {
  entries_.insert(entries_.end(), later.entries_.begin(), later.entries_.end());
}

std::string TuningTable::text() const {
  using Json = nlohmann::ordered_json;
  const auto dump = [](const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  std::vector<TunedDevice> devices;
  for (const auto& entry : entries_) {
    if (!contains(devices, entry.first)) devices.push_back(entry.first);
  }
  // One shape a line, so that a retune reads well as a diff.
  std::vector<std::string> blocks;
  for (const TunedDevice& device : devices) {
    std::vector<std::string> lines;
    for (const auto& [owner, shape] : entries_) {
      if (owner != device) continue;
      lines.push_back("    " + dump({{"suite", shape.suite},
                                     {"type", shape.type},
                                     {"size", shape.size_class},
                                     {"algo", shape.algo},
                                     {"wg", shape.wg},
                                     {"items", shape.items}}));
    }
    std::ranges::sort(lines);
    std::string opening = dump({{"name", device.name},
                                {"vendor", device.vendor},
                                {"language", device.language},
                                {"kind", device.kind}});
    opening.back() = ',';
    blocks.push_back("  " + opening + "\"shapes\":[\n" + join(lines, ",\n") + "]}");
  }
  return "{\"schema\":" + std::to_string(schema) + ",\"devices\":[\n" + join(blocks, ",\n") +
         "\n]}\n";
}

std::optional<TunedShape> TuningTable::find(const TunedDevice& device, std::string_view suite,
                                            ElementType type, u64 items) const {
  std::optional<TunedShape> best;
  int best_fit = -1;
  for (const auto& [owner, shape] : entries_) {
    if (shape.suite != suite || shape.size_class != size_class_of(items).name ||
        owner != TunedDevice{owner.name, device.vendor, device.language, device.kind}) {
      continue;
    }
    const bool is_own =
        owner.name == device.name || (!owner.name.empty() && owner.name == device.architecture);
    const bool is_same_type = shape.type == name_of(type);
    const bool serves_type =
        is_same_type ||
        (size_of(parse_element_type(shape.type)) == size_of(type) && shape.algo != "atomic");
    const int fit = (is_own ? 2 : 0) + (is_same_type ? 1 : 0);
    if (!serves_type || (!is_own && !is_safe_elsewhere(shape)) || fit <= best_fit) continue;
    best = shape;
    best_fit = fit;
  }
  return best;
}

fs::path users_tuning_file() {
  if (const std::string named = environment("LOCKSTEP_TUNING"); !named.empty()) return named;
  const std::string folder = environment("XDG_CONFIG_HOME");
  return (folder.empty() ? fs::path(environment("HOME")) / ".config" : fs::path(folder)) /
         "lockstep/tuning.json";
}

const TuningTable& known_tuning() {
  static const TuningTable table = [] {
    TuningTable both = TuningTable::read(users_tuning_file());
    both.append(
        TuningTable::parse(embedded_file("shipped_tuning.json").value(), "shipped_tuning.json"));
    return both;
  }();
  return table;
}

}  // namespace lockstep
