// Shapes that `lockstep tune` has measured, and the JSON files that hold them.
#pragma once

#include <array>
#include <optional>

#include "core/device_info.hpp"
#include "support/files.hpp"

namespace lockstep {

struct SizeClass {
  const char* name;
  u64 most_items;
  u64 tuned_at;
};

inline constexpr std::array size_classes = {
    SizeClass{"small", 1 << 19, 1 << 16}, SizeClass{"medium", 1 << 23, 1 << 22},
    SizeClass{"large", 1 << 26, 1 << 24}, SizeClass{"huge", ~u64{0}, 1 << 28}};

const SizeClass& size_class_of(u64 items);

/// Results carry over between devices that agree in all of these.
struct TunedDevice {
  std::string name;
  std::string vendor;
  std::string language;
  std::string kind;
  /// Not stored. A file may name an AMD GPU by this, its gfx id.
  std::string architecture = {};

  static TunedDevice of(const DeviceInfo& device);
  bool operator==(const TunedDevice& other) const {
    return name == other.name && vendor == other.vendor && language == other.language &&
           kind == other.kind;
  }
};

struct TunedShape {
  std::string suite;
  std::string type;
  std::string size_class;
  std::string algo;
  u64 wg = 1;
  u64 items = 1;
};

class TuningTable {
 public:
  static constexpr u64 schema = 1;

  /// Empty if there is no such file. Throws a UsageError that names the file and the key at fault.
  static TuningTable read(const fs::path& path);
  static TuningTable parse(std::string_view text, const std::string& origin);

  /// Replaces the entry for the same device, suite, type and size class.
  void set(const TunedDevice& device, const TunedShape& shape);
  void append(const TuningTable& later);
  [[nodiscard]] std::string text() const;

  /// This device's entry, else one of its vendor's that is safe on any device. Where the type has
  /// none, another of its width serves. Among equals, the first wins.
  [[nodiscard]] std::optional<TunedShape> find(const TunedDevice& device, std::string_view suite,
                                               ElementType type, u64 items) const;

 private:
  std::vector<std::pair<TunedDevice, TunedShape>> entries_;
};

/// $LOCKSTEP_TUNING, else lockstep/tuning.json in the user's configuration folder.
fs::path users_tuning_file();
/// The user's entries and then the shipped ones, read once in each process.
const TuningTable& known_tuning();

}  // namespace lockstep
