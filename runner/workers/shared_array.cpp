#include "runner/workers/shared_array.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

namespace lockstep {

SharedArray ArrayLender::lend(const HostArray& items) {
  const auto& file = files_.emplace_back(
      std::make_shared<Descriptor>(memfd_create("lockstep-input", MFD_CLOEXEC)));
  file->write_all(as_text(items.bytes()), "the input to memory");
  return {fmt::format("/proc/{}/fd/{}", getpid(), file->get()), items.type(), items.size()};
}

HostArray SharedArray::map() const {
  if (count == 0) return {type, 0};
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  void* pages =
      mmap(nullptr, count * size_of(type), PROT_READ | PROT_WRITE, MAP_PRIVATE, file.get(), 0);
  if (pages == MAP_FAILED) throw SystemError("cannot map the input: " + system_message());
  return HostArray::borrow(type, static_cast<std::byte*>(pages), count);
}

}  // namespace lockstep
