#pragma once

#include "checker/from_llvm/ir.hpp"
#include "checker/program/module_format.hpp"

namespace lockstep::checker {

/// Calls a hook through a variable that the scheduler sets when it loads the module.
llvm::CallInst* call_hook(llvm::IRBuilder<>& builder, Hook hook,
                          llvm::ArrayRef<llvm::Value*> arguments);

}  // namespace lockstep::checker
