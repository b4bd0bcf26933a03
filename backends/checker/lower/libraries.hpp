#pragma once

#include <llvm/IR/Module.h>

#include <span>

namespace lockstep::checker {

std::unique_ptr<llvm::Module> read_bitcode(const char* path, llvm::LLVMContext& context);

/// Brings in what the module needs of AMD's device libraries, set up for waves of this width.
void link_libraries(llvm::Module& module, std::span<char*> paths, unsigned wave_width);

}  // namespace lockstep::checker
