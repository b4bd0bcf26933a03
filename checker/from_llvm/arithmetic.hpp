#pragma once

#include <llvm/IR/Function.h>

namespace lockstep::checker {

/// Replaces AMD's arithmetic instructions, and whatever the host would compute otherwise than a GPU
/// does. Drops hints that change no result.
void lower_arithmetic(llvm::Function& function);

}  // namespace lockstep::checker
