#pragma once

#include <cstdint>
#include <functional>

namespace lockstep {

/// The cores this process may run on.
unsigned usable_cores();

/// Items in each piece of `for_each_chunk`. Fixed, so results never depend on the core count.
inline constexpr std::uint64_t chunk_items = 1 << 18;

/// Calls `work(begin, end)` on consecutive pieces of [0, count), on all cores if there are several.
void for_each_chunk(std::uint64_t count,
                    const std::function<void(std::uint64_t, std::uint64_t)>& work,
                    std::uint64_t chunk = chunk_items);

}  // namespace lockstep
