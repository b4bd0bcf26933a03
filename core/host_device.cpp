#include "core/host_device.hpp"

#include "core/host_array.hpp"
#include "support/stopwatch.hpp"

namespace lockstep {

Sample HostDevice::time(const std::function<void()>& enqueue, TimedWork /*work*/) {
  const Stopwatch clock;
  enqueue();
  const double elapsed = clock.nanoseconds();
  return {elapsed, elapsed};
}

std::shared_ptr<void> HostDevice::allocate_bytes(u64 bytes) {
  const auto array = std::make_shared<HostArray>(ElementType::u8, bytes);
  return {array, array->bytes().data()};
}

void HostDevice::write_bytes(const Buffer& to, const std::byte* from) {
  std::memcpy(address_of(to), from, to.byte_count());
}

void HostDevice::read_bytes(const Buffer& from, std::byte* to) {
  std::memcpy(to, address_of(from), from.byte_count());
}

void HostDevice::fill_bytes(const Buffer& buffer, u8 byte) {
  std::memset(address_of(buffer), byte, buffer.byte_count());
}

}  // namespace lockstep
