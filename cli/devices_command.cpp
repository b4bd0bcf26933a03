#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "reports/terminal/text_table.hpp"
#include "runner/workers/device_list.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

std::string json_text(const DeviceList& list) {
  using Json = nlohmann::ordered_json;
  Json json = {{"devices", Json::array()}, {"absent", Json::array()}};
  for (const DeviceEntry& device : list.devices) {
    const DeviceInfo& info = device.info;
    json["devices"].push_back({{"id", device.id},
                               {"name", info.name},
                               {"platform", info.platform},
                               {"kind", name_of(info.kind)},
                               {"architecture", info.architecture},
                               {"pci", info.pci},
                               {"driver", info.driver},
                               {"compute_units", info.compute_units},
                               {"wave_width", info.wave_width},
                               {"max_group_size", info.max_group_size},
                               {"local_bytes", info.local_bytes},
                               {"memory_bytes", info.memory_bytes},
                               {"max_buffer_bytes", info.max_buffer_bytes},
                               {"features", info.features},
                               {"turned_off", info.turned_off},
                               {"driver_faults", info.driver_faults}});
  }
  for (const auto& [backend, reason] : list.absent) {
    json["absent"].push_back({{"backend", backend}, {"reason", reason}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string table_text(const DeviceList& list) {
  TextTable table({"device", "name", "kind", ">wg", ">memory", "features"});
  for (const DeviceEntry& device : list.devices) {
    const DeviceInfo& info = device.info;
    table.add({device.id, info.name, name_of(info.kind),
               info.max_group_size > 0 ? std::to_string(info.max_group_size) : "",
               format_bytes(static_cast<double>(info.memory_bytes)), join(info.features, " ")});
  }
  std::string text;
  for (const DeviceEntry& device : list.devices) {
    for (const auto& remark : device.info.remarks())
      text += fmt::format("{}: {}\n", device.id, remark);
  }
  for (const auto& [backend, reason] : list.absent) {
    text += fmt::format("No {} device: {}\n", backend, reason);
  }
  return table.text() + (text.empty() ? "" : "\n") + text;
}

}  // namespace

int devices_command(bool as_json) {
  const DeviceList list = find_all_devices();
  fmt::print("{}", as_json ? json_text(list) : table_text(list));
  return all_passed;
}

}  // namespace lockstep
