#include "core/host_array.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>

#include "support/arithmetic.hpp"
#include "support/text.hpp"

namespace lockstep {

namespace {

constexpr u64 huge_page = 2 << 20;

/// Keeps a few large blocks for reuse: faulting in fresh pages takes longer than most checks.
class BlockCache {
 public:
  static BlockCache& shared() {
    // Never destroyed, since static arrays may outlive it.
    static auto* cache = new BlockCache;
    return *cache;
  }

  void* take(u64 bytes) {
    const std::lock_guard lock(mutex_);
    const auto found = blocks_.find(bytes);
    return found == blocks_.end() ? nullptr : blocks_.extract(found).mapped();
  }

  void give(void* block, u64 bytes) {
    const std::lock_guard lock(mutex_);
    blocks_.emplace(bytes, block);
    u64 kept = 0;
    for (const auto& entry : blocks_) kept += entry.first;
    // Other sizes go first, as they are from earlier cases.
    while (kept > host_memory_bytes() / 16) {
      const auto spare =
          blocks_.begin()->first != bytes ? blocks_.begin() : std::prev(blocks_.end());
      kept -= spare->first;
      std::free(blocks_.extract(spare).mapped());
    }
  }

 private:
  std::mutex mutex_;
  std::multimap<u64, void*> blocks_;
};

}  // namespace

HostArray::HostArray(ElementType type, u64 count) : type_(type), count_(count) {
  const u64 bytes = saturating_multiply(std::max<u64>(count, 1), size_of(type));
  const bool is_large = bytes >= 4 * huge_page;
  void* data = is_large ? BlockCache::shared().take(bytes) : nullptr;
  if (data == nullptr && posix_memalign(&data, is_large ? huge_page : 256, bytes) != 0) {
    throw Error("out of host memory for " + format_bytes(static_cast<double>(bytes)));
  }
  if (!is_large) {
    data_.reset(static_cast<std::byte*>(data), std::free);
    return;
  }
  // Only advice: without huge pages, first touches dominate the checking of large cases.
  madvise(data, bytes, MADV_HUGEPAGE);
  data_.reset(static_cast<std::byte*>(data),
              [bytes](void* block) { BlockCache::shared().give(block, bytes); });
}

HostArray HostArray::borrow(ElementType type, std::byte* data, u64 count) {
  HostArray view;
  view.type_ = type;
  view.count_ = count;
  view.data_ = {std::shared_ptr<void>(), data};
  return view;
}

HostArray HostArray::slice(u64 first, u64 count) const {
  if (first > count_ || count > count_ - first) throw Error("slice outside its array");
  HostArray view = *this;
  view.count_ = count;
  view.data_ = {data_, data_.get() + first * size_of(type_)};
  return view;
}

Scalar HostArray::at(u64 index) const {
  if (index >= count_) throw Error("index outside its array");
  Scalar value{type_, 0};
  std::memcpy(&value.bits, data_.get() + index * size_of(type_), size_of(type_));
  return value;
}

void HostArray::set(u64 index, Scalar value) const {
  if (index >= count_ || value.type != type_) throw Error("value does not belong in this array");
  std::memcpy(data_.get() + index * size_of(type_), &value.bits, size_of(type_));
}

u64 host_memory_bytes() {
  static const u64 bytes = [] {
    u64 total = static_cast<u64>(sysconf(_SC_PHYS_PAGES)) * static_cast<u64>(sysconf(_SC_PAGESIZE));
    u64 limit = 0;
    if (std::ifstream("/sys/fs/cgroup/memory.max") >> limit) total = std::min(total, limit);
    return total;
  }();
  return bytes;
}

}  // namespace lockstep
