#include "support/hash.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <vector>

#include "support/arithmetic.hpp"
#include "support/parallel.hpp"

namespace lockstep {

std::uint64_t hash_number(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

std::string hash_text(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string hash_bytes(std::span<const std::byte> bytes) {
  constexpr std::uint64_t chunk = 4 << 20;
  std::vector<XXH128_hash_t> parts(ceil_div(bytes.size(), chunk));
  for_each_chunk(
      bytes.size(),
      [&](std::uint64_t begin, std::uint64_t end) {
        parts[begin / chunk] = XXH3_128bits(bytes.data() + begin, end - begin);
      },
      chunk);
  return hash_text({reinterpret_cast<const char*>(parts.data()), parts.size() * sizeof parts[0]});
}

}  // namespace lockstep
