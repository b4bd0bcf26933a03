// Accesses that leave their buffer, variable or array.
//
// How it works. Every buffer and variable has an address range of its own, with a gap around it,
// and the engine looks each address up. Where the compiler shows which object a pointer came from,
// the access must lie in that object, and each index of an array must be below its length. This
// file words the findings.
//
// What it can miss: an access that lands inside another object, through a pointer whose origin is
// not known because it was loaded from memory, made from an integer or passed to an indirect call.
#pragma once

#include "checker/analyses/access.hpp"
#include "checker/analyses/reporter.hpp"

namespace lockstep::checker {

/// The access has no place, or is misaligned.
Finding diagnose_stray(const Reporter& reporter, const Job& job, const MemoryMap& memory,
                       const Access& access);
Finding diagnose_index(const Reporter& reporter, const WorkItem& item, u32 site, u64 index,
                       u64 length);
Finding diagnose_overrun(const Reporter& reporter, const WorkItem& item, u32 site,
                         const std::string& where);
/// Such as "4 bytes past the end of NAME (64 bytes)". `offset` may have wrapped below 0.
std::string beyond(u64 offset, u64 bytes, u64 size, const std::string& name);

}  // namespace lockstep::checker
