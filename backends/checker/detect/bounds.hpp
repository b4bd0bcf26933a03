// Findings for accesses that leave their buffer, variable or array.
#pragma once

#include "backends/checker/detect/access.hpp"
#include "backends/checker/detect/reporter.hpp"

namespace lockstep::checker {

/// The access has no place, or is misaligned.
[[noreturn]] void report_stray(const Reporter& reporter, const MemoryMap& memory,
                               const Access& access);
[[noreturn]] void report_index(const Reporter& reporter, const WorkItem& item, u32 site, u64 index,
                               u64 length);
[[noreturn]] void report_private_overrun(const Reporter& reporter, const WorkItem& item, u32 site,
                                         u64 offset, u64 bytes, u64 size);

}  // namespace lockstep::checker
