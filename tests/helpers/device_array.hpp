#pragma once

#include "core/device.hpp"
#include "tests/helpers/arrays.hpp"

namespace lockstep {

/// An array on a device, for tests that call the library as a user would.
class DeviceArray {
 public:
  DeviceArray(Device& device, const HostArray& items)
      : device_(device),
        memory_(device.allocate(std::max<u64>(1, items.bytes().size()))),
        buffer_(memory_.buffer(items.type()).slice(0, items.size())) {
    device.write(buffer_, items.bytes());
  }
  DeviceArray(Device& device, std::string_view type, std::string_view values)
      : DeviceArray(device, array_of(type, values)) {}

  [[nodiscard]] const Buffer& operator*() const { return buffer_; }
  [[nodiscard]] HostArray items() const {
    HostArray items(buffer_.type, buffer_.count);
    device_.read(buffer_, items.bytes());
    return items;
  }
  [[nodiscard]] std::string text() const { return text_of(items()); }

 private:
  Device& device_;
  Allocation memory_;
  Buffer buffer_;
};

/// The message of the UsageError that `call` throws, or an empty string.
template <class Call>
std::string refusal_of(const Call& call) {
  try {
    call();
  } catch (const UsageError& error) {
    return error.what();
  }
  return "";
}

}  // namespace lockstep
