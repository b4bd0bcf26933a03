#pragma once

#include "core/device.hpp"

namespace lockstep {

/// A device whose memory is the host's and whose work is done by the time each call returns.
class HostDevice : public Device {
 public:
  using Device::Device;

  [[nodiscard]] Buffer locate(const Buffer& buffer) const override { return by_address(buffer); }
  void finish() override {}
  Sample time(const std::function<void()>& enqueue, TimedWork work) override;

 protected:
  static std::byte* address_of(const Buffer& buffer) {
    return static_cast<std::byte*>(buffer.handle) + buffer.byte_offset();
  }

  std::shared_ptr<void> allocate_bytes(u64 bytes) override;
  void write_bytes(const Buffer& to, const std::byte* from) override;
  void read_bytes(const Buffer& from, std::byte* to) override;
  void fill_bytes(const Buffer& buffer, u8 byte) override;
};

}  // namespace lockstep
