// Carries out a work-item's accesses to memory. module_format.hpp describes the operands.
#pragma once

#include <string>

#include "checker/engine/work_item.hpp"

namespace lockstep::checker {

u64 load_bits(WorkItem& item, u64 site, u64 address);
void store_bits(WorkItem& item, u64 site, u64 address, u64 bits, u64 taint);
u64 update_atomically(WorkItem& item, u64 site, u64 address, u64 operand, u64 expected);
void copy_bytes(WorkItem& item, u64 site, u64 to, u64 from, u64 bytes, Taint spoilt);
void fill_bytes(WorkItem& item, u64 site, u64 to, u64 byte, u64 bytes);
/// The string that a kernel gave to `printf`.
std::string read_text(WorkItem& item, u64 site, u64 address);

/// Lets the work-item's delayed atomic take effect, if it has one.
void settle(WorkItem& item);

}  // namespace lockstep::checker
