// What a read is for, which decides some of the rules for races.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace lockstep::checker {

/// Whether a loop that polls memory goes on or ends by what this atomic or volatile access reads.
bool is_awaited(const llvm::Instruction& read, const llvm::LoopInfo& loops);

/// Whether this plain read gives a loop of compare-and-swap on the same word its first guess.
bool seeds_swap(const llvm::LoadInst& read, const llvm::LoopInfo& loops);

}  // namespace lockstep::checker
