// Follows unspecified values through a function: beside each scalar that may be one, the code
// computes a Taint. Holding or copying such a value is no fault. Using it is.
#pragma once

#include <llvm/Analysis/PostDominators.h>

#include "checker/from_llvm/emitter.hpp"

namespace lockstep::checker {

/// Computes the `b` of `a && b` beside `a` where that is harmless, so that Taints can weigh both.
void hoist_second_tests(llvm::Function& function);

class Taints {
 public:
  /// One for each Leaf of a value. Null is a value known to be good.
  using Leaves = llvm::SmallVector<llvm::Value*, 4>;

  Taints(llvm::Function& function, Emitter& emitter);

  [[nodiscard]] bool may_be_tainted(const llvm::Value* value) const {
    return suspects_.contains(value);
  }
  [[nodiscard]] Leaves of(const llvm::Value* value) const;
  /// The taint of any of its leaves, or null.
  llvm::Value* any_of(const llvm::Value* value);
  llvm::Value* merge(llvm::Value* a, llvm::Value* b);
  llvm::Value* or_zero(llvm::Value* taint);
  void set(const llvm::Value* value, Leaves leaves) { taints_[value] = std::move(leaves); }
  /// Fails the launch here if the value is tainted.
  void require_good(const llvm::Value* value, Use use);
  /// The taint of the branches that led to this block, or null.
  llvm::Value* of_control(const llvm::BasicBlock* block);

  /// Before the block's first instruction.
  void begin_block(llvm::BasicBlock& block);
  /// For an instruction that neither touches memory nor calls a hook.
  void propagate(llvm::Instruction& instruction);
  /// After the last instruction.
  void finish();

 private:
  /// A branch whose arms reach no global memory and no other work-item, such as `a < b ? a : b`. It
  /// taints their results.
  struct Choice {
    const llvm::BasicBlock* join;
    std::vector<const llvm::BasicBlock*> arms;
  };

  [[nodiscard]] std::optional<Choice> as_choice(const llvm::BasicBlock& block) const;
  [[nodiscard]] bool is_suspect(const llvm::Instruction& instruction) const;
  void find_suspects();
  void branch(llvm::Instruction& instruction);
  void divide(llvm::Instruction& division);
  Leaves rearranged(llvm::Instruction& instruction);
  Leaves combined(llvm::Instruction& instruction);
  llvm::Value* unless_decided(llvm::Instruction& instruction, unsigned operand);

  Emitter& emitter_;
  llvm::IRBuilder<>& builder_;
  llvm::PostDominatorTree post_dominators_;
  llvm::DenseSet<const llvm::Value*> suspects_;
  llvm::DenseMap<const llvm::Value*, Leaves> taints_;
  llvm::DenseMap<const llvm::BasicBlock*, const llvm::BasicBlock*> join_of_choice_;
  llvm::DenseMap<const llvm::BasicBlock*, std::vector<const llvm::BasicBlock*>> joins_of_arm_;
  /// By join: a variable that holds the taint of the branches taken towards it.
  llvm::DenseMap<const llvm::BasicBlock*, llvm::AllocaInst*> control_;
  std::vector<std::pair<llvm::PHINode*, Leaves>> open_phis_;
};

}  // namespace lockstep::checker
