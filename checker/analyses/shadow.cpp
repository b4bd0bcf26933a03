#include "checker/analyses/shadow.hpp"

#include <sys/mman.h>

#include "core/errors.hpp"
#include "support/arithmetic.hpp"
#include "support/files.hpp"

namespace lockstep::checker {
namespace {

/// Zeros, whose pages cost nothing until they are touched.
void grow(std::shared_ptr<PastAccess>& entries, u64& capacity, u64 count) {
  if (count <= capacity) return;
  const u64 bytes = count * sizeof(PastAccess);
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw SystemError("no room to look for races: " + system_message());
  entries.reset(static_cast<PastAccess*>(pages), [bytes](PastAccess* old) { munmap(old, bytes); });
  capacity = count;
}

}  // namespace

void Shadow::prepare(u64 bytes, u64 pool_bytes) {
  pool_limit_ = std::min<u64>(pool_bytes / sizeof(PastAccess), index_mask);
  grow(words_, word_capacity_, ceil_div(bytes, 4));
  grow(pool_, pool_capacity_, pool_limit_);
  empty_pool();
}

}  // namespace lockstep::checker
