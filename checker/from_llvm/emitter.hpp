#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "checker/from_llvm/tables.hpp"

namespace lockstep::checker {

/// Writes the calls of hooks into one function. Nothing may change the function's blocks meanwhile.
class Emitter {
 public:
  Emitter(llvm::Function& function, Tables& module_tables);

  /// What follows is inserted before this instruction, and is reported at its line.
  void move_to(llvm::Instruction& instruction);
  /// Returns its number.
  std::uint32_t add_site(Site site);
  llvm::Value* call(Hook hook, Site site, llvm::ArrayRef<llvm::Value*> operands = {});
  llvm::Value* call(Hook hook, std::uint32_t site, llvm::ArrayRef<llvm::Value*> operands);
  llvm::Value* read_lane(size_t offset, llvm::Type* type);
  llvm::Value* number(std::uint64_t value) { return builder.getInt64(value); }

  llvm::IRBuilder<> builder;
  Tables& tables;
  const llvm::DataLayout& layout;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  /// The function's own instructions, each after those that must run before it.
  std::vector<llvm::Instruction*> in_order;

 private:
  llvm::Value* lane_;
  const llvm::Instruction* at_ = nullptr;
  std::uint32_t next_order_ = 0;
};

}  // namespace lockstep::checker
