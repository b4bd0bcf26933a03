#pragma once

#include <cstdint>
#include <functional>
#include <thread>

namespace lockstep {

/// The cores this process may run on.
unsigned usable_cores();

/// Moves a thread that has just been made to another core than the caller's. Linux often leaves it
/// waiting behind its maker for several milliseconds.
void start_on_other_core(std::jthread& thread);

/// Items in each piece of `for_each_chunk`. Fixed, so results never depend on the core count.
inline constexpr std::uint64_t chunk_items = 1 << 18;

/// Calls `work(begin, end)` on consecutive pieces of [0, count), on all cores if there are several.
void for_each_chunk(std::uint64_t count,
                    const std::function<void(std::uint64_t, std::uint64_t)>& work,
                    std::uint64_t chunk = chunk_items);

}  // namespace lockstep
