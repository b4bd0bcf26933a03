#pragma once

#include <llvm/IR/Module.h>

namespace lockstep::checker {

/// Turns whatever a flattened module does to memory or with other work-items into calls of hooks,
/// and adds the tables that describe them. Throws a Refusal for what has no hook.
void instrument(llvm::Module& module, unsigned wave_width);

}  // namespace lockstep::checker
