#pragma once

#include <llvm/IR/Module.h>

namespace lockstep::checker {

/// Turns whatever a flattened module does to memory or with other work-items into calls of hooks,
/// and adds the tables that describe them. A kernel that does what has no hook is left empty, with
/// the reason. Throws a Refusal for what is no single kernel's fault.
void instrument(llvm::Module& module, unsigned wave_width);

}  // namespace lockstep::checker
