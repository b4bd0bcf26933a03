#include "checker/runtime/allocations.hpp"

#include <sys/mman.h>

#include <cstring>

#include "checker/analyses/bounds.hpp"
#include "core/host_array.hpp"

namespace lockstep::checker {
namespace {

void* as_pointer(u64 address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// The last block that begins at or before `address`.
const Allocations::Block* at_or_before(const std::map<u64, Allocations::Block>& blocks,
                                       u64 address) {
  const auto after = blocks.upper_bound(address);
  return after == blocks.begin() ? nullptr : &std::prev(after)->second;
}

}  // namespace

std::string Allocations::Block::describe() const {
  if (kind == Kind::variable) return region.name;
  return region.name + (kind == Kind::registered ? " from " : " allocated at ") +
         made.line().brief();
}

void* Allocations::allocate(Kind kind, u64 bytes) {
  static const u64 room = host_memory_bytes() / 2;
  if (bytes > room - used_bytes_) return nullptr;
  constexpr std::array names = {"device memory", "pinned memory", "managed memory"};
  Block block{{next_address_, bytes, names.at(static_cast<size_t>(kind))}, kind, CallStack::here()};
  if (kind == Kind::device) {
    auto* storage = static_cast<u8*>(std::calloc(bytes, 2));
    if (storage == nullptr) return nullptr;
    block.storage.reset(storage, std::free);
    block.region.shift = reinterpret_cast<u64>(storage) - next_address_;
    block.region.is_written = storage + bytes;
  } else {
    void* pages = mmap(as_pointer(next_address_), bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (pages == MAP_FAILED) return nullptr;
    block.storage.reset(pages, [bytes](void* old) { munmap(old, bytes); });
  }
  constexpr int poison = 0xdb;
  std::memset(block.storage.get(), poison, bytes);
  living_.emplace(next_address_, std::move(block));
  used_bytes_ += bytes;
  return as_pointer(std::exchange(next_address_, next_address_ + (ceil_div(bytes, gap) + 1) * gap));
}

void Allocations::adopt(Kind kind, const void* begin, u64 bytes, const std::string& name) {
  const auto address = reinterpret_cast<u64>(begin);
  living_.try_emplace(address, Block{{address, bytes, name}, kind, CallStack::here()});
}

void Allocations::release(const Block& block, const CallStack& call) {
  auto node = living_.extract(block.region.begin);
  if (!node.mapped().storage) return;
  used_bytes_ -= node.mapped().region.bytes;
  node.mapped().storage.reset();
  node.mapped().freed = call;
  freed_.insert(std::move(node));
  constexpr size_t most_remembered = 1 << 16;
  if (freed_.size() > most_remembered) freed_.erase(freed_.begin());
}

const Allocations::Block* Allocations::find(const void* address) const {
  const auto at = reinterpret_cast<u64>(address);
  const Block* block = at_or_before(living_, at);
  if (block == nullptr) return nullptr;
  // What follows adopted memory is someone else's.
  const u64 reach = block->region.bytes + (block->storage ? 1 : 0);
  return at - block->region.begin < reach ? block : nullptr;
}

bool Allocations::is_ours(const void* address) const {
  return reinterpret_cast<u64>(address) - first_address < next_address_ - first_address;
}

std::optional<LostAddress> Allocations::explain(u64 address, u64 bytes) const {
  const auto near = [&](const std::map<u64, Block>& blocks) {
    const Block* block = at_or_before(blocks, address + gap / 2);
    return block != nullptr && address < block->region.begin + block->region.bytes + gap / 2
               ? block
               : nullptr;
  };
  const auto past = [&](const Block& block) {
    return LostAddress{
        beyond(address - block.region.begin, bytes, block.region.bytes, block.describe()) + ",",
        "keep within the allocation, or make it larger"};
  };
  if (!is_ours(as_pointer(address))) {
    const Block* adopted = find(as_pointer(address));
    if (adopted != nullptr && !adopted->region.holds(address, bytes)) return past(*adopted);
    return std::nullopt;
  }
  if (const Block* block = near(freed_)) {
    return LostAddress{block->describe() + " and freed at " + block->freed.line().brief() + ",",
                       "free it only after its last use"};
  }
  const Block* block = near(living_);
  if (block == nullptr) return LostAddress{"outside every allocation", "check the index"};
  if (!block->region.holds(address, bytes)) return past(*block);
  return std::nullopt;
}

}  // namespace lockstep::checker
