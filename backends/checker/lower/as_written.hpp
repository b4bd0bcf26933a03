#pragma once

#include <llvm/IR/Function.h>

namespace lockstep::checker {

/// Keeps what only the front end's own output shows: the length of each array that is subscripted,
/// and the padding of each struct that is copied.
void keep_source_facts(llvm::Function& function);

}  // namespace lockstep::checker
