#pragma once

#include <llvm/IR/Function.h>

namespace lockstep::checker {

/// Keeps what only the front end's own output shows: the length of each array that is subscripted,
/// the padding of each struct that is copied, and the component of each vector that is named.
void keep_source_facts(llvm::Function& function);

}  // namespace lockstep::checker
