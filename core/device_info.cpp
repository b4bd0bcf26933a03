#include "core/device_info.hpp"

#include "support/text.hpp"

namespace lockstep {

bool DeviceInfo::has(std::string_view feature_name) const {
  return contains(features, feature_name);
}

int DeviceInfo::nvidia_capability() const {
  return architecture.starts_with("sm_") ? std::stoi(architecture.substr(3)) : 0;
}

void DeviceInfo::require(const std::string& feature_name, const std::string& purpose) const {
  if (has(feature_name)) return;
  const auto fault = turned_off.find(feature_name);
  throw Unsupported(feature_name,
                    fault == turned_off.end()
                        ? "the device lacks this feature, which " + purpose + " needs"
                        : purpose + " needs this feature, which was turned off: " + fault->second);
}

void DeviceInfo::require_arithmetic(ElementType type) const {
  if (type == ElementType::f16) require(feature::fp16, "f16 arithmetic");
  if (type == ElementType::f64) require(feature::fp64, "f64 arithmetic");
}

std::vector<std::string> DeviceInfo::remarks() const {
  std::vector<std::string> sentences = driver_faults;
  for (const auto& [feature_name, fault] : turned_off) {
    sentences.push_back(join(std::array{feature_name, fault}, " was turned off: "));
  }
  for (std::string& sentence : sentences)
    sentence += ". LOCKSTEP_TRUST_DRIVER=1 takes the driver as it is.";
  return sentences;
}

std::string name_of(DeviceKind kind) {
  constexpr std::array names = {"gpu", "cpu", "checker"};
  return names.at(static_cast<size_t>(kind));
}

}  // namespace lockstep
