#include "checker/from_llvm/taints.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lockstep::checker {
namespace {

const llvm::Value* condition_of(const llvm::Instruction& instruction) {
  return instruction.isTerminator() && instruction.getNumSuccessors() > 1
             ? instruction.getOperand(0)
             : nullptr;
}

bool may_divide_by_zero(const llvm::Instruction& instruction) {
  if (!instruction.isIntDivRem()) return false;
  const auto* divisor = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(1));
  return divisor == nullptr || divisor->isZero() || divisor->isMinusOne();
}

bool only_computes(const llvm::Instruction& instruction) {
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return llvm::is_contained({Memory::own, Memory::shared}, memory_of(store->getPointerOperand()));
  if (const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction))
    return memory_of(block->getRawDest()) == Memory::own;
  if (!llvm::isa<llvm::CallInst>(instruction)) return !instruction.mayWriteToMemory();
  return is_arithmetic_call(instruction) || instruction.isLifetimeStartOrEnd() ||
         callee_name(instruction) == "__lockstep_index";
}

/// The `word & mask` of `word & mask | field`, which is how part of an unset word is first set.
bool clears_bit_field(const llvm::Instruction& instruction) {
  if (instruction.getOpcode() != llvm::Instruction::And || !instruction.hasOneUse() ||
      !llvm::isa<llvm::Constant>(instruction.getOperand(1))) {
    return false;
  }
  const llvm::Instruction& user = *instruction.user_back();
  const llvm::Value* from = llvm::getLoadStorePointerOperand(instruction.getOperand(0));
  return user.getOpcode() == llvm::Instruction::Or ||
         (from != nullptr && llvm::getLoadStorePointerOperand(&user) == from);
}

/// The second test of `a && b` or `a || b`, given the branch on `a`. Null if there is none.
llvm::BranchInst* second_test(llvm::Instruction& first) {
  if (!llvm::isa<llvm::BranchInst>(first) || first.getNumSuccessors() != 2) return nullptr;
  for (unsigned side = 0; side < 2; ++side) {
    llvm::BasicBlock* next = first.getSuccessor(side);
    llvm::BasicBlock* way_out = first.getSuccessor(1 - side);
    auto* second = llvm::dyn_cast<llvm::BranchInst>(next->getTerminator());
    if (second != nullptr && second->isConditional() && next->getSinglePredecessor() != nullptr &&
        llvm::is_contained(llvm::successors(second), way_out) && way_out->phis().empty()) {
      return second;
    }
  }
  return nullptr;
}

/// The position of the first leaf at or below `path`.
size_t first_leaf_at(const std::vector<Leaf>& leaves, llvm::ArrayRef<unsigned> path) {
  const auto is_below = [&](const Leaf& leaf) {
    return llvm::ArrayRef<unsigned>(leaf.path).take_front(path.size()) == path;
  };
  return static_cast<size_t>(llvm::find_if(leaves, is_below) - leaves.begin());
}

}  // namespace

void hoist_second_tests(llvm::Function& function) {
  const auto is_harmless = [](const llvm::Instruction& instruction) {
    return instruction.isTerminator() || (!instruction.mayReadOrWriteMemory() &&
                                          llvm::isSafeToSpeculativelyExecute(&instruction));
  };
  for (llvm::BasicBlock& block : function) {
    llvm::BranchInst* second = second_test(*block.getTerminator());
    if (second == nullptr || !llvm::all_of(*second->getParent(), is_harmless)) continue;
    while (&second->getParent()->front() != second)
      second->getParent()->front().moveBefore(block.getTerminator());
  }
}

Taints::Taints(llvm::Function& function, Emitter& emitter)
    : emitter_(emitter), builder_(emitter.builder), post_dominators_(function) {
  find_suspects();
}

std::optional<Taints::Choice> Taints::as_choice(const llvm::BasicBlock& block) const {
  const auto* node = post_dominators_.getNode(&block);
  if (node == nullptr || node->getIDom() == nullptr) return std::nullopt;
  const llvm::BasicBlock* join = node->getIDom()->getBlock();
  if (join == nullptr) return std::nullopt;
  llvm::SmallSetVector<const llvm::BasicBlock*, 8> seen;
  seen.insert(&block);
  for (size_t next = 0; next < seen.size(); ++next) {
    for (const llvm::BasicBlock* arm : llvm::successors(seen[next])) {
      if (arm == join || !seen.insert(arm)) continue;
      if (!llvm::all_of(*arm, only_computes)) return std::nullopt;
    }
  }
  return Choice{join, {std::next(seen.begin()), seen.end()}};
}

bool Taints::is_suspect(const llvm::Instruction& instruction) const {
  if (instruction.getType()->isVoidTy() || clears_bit_field(instruction)) return false;
  if (is_marked(instruction, unset_mark) || may_divide_by_zero(instruction)) return true;
  if (llvm::isa<llvm::LoadInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
    return !is_marked(instruction, unwatched_mark) &&
           (memory_of(instruction.getOperand(0)) != Memory::global ||
            may_be_tainted(instruction.getOperand(0)));
  }
  if (llvm::isa<llvm::CallInst>(instruction) && !is_arithmetic_call(instruction)) {
    // A wave operation may bring another lane's taint. The others give indices and the like.
    return llvm::cast<llvm::CallInst>(instruction).arg_size() > 0 &&
           !callee_name(instruction).starts_with("llvm.amdgcn.mbcnt");
  }
  if (llvm::isa<llvm::PHINode>(instruction) && control_.count(instruction.getParent()) != 0)
    return true;
  return llvm::any_of(instruction.operands(),
                      [&](const llvm::Value* operand) { return may_be_tainted(operand); });
}

void Taints::find_suspects() {
  llvm::DenseSet<const llvm::Instruction*> branches;
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (const llvm::Instruction* instruction : emitter_.in_order) {
      if (!may_be_tainted(instruction) && is_suspect(*instruction))
        has_grown |= suspects_.insert(instruction).second;
      if (!may_be_tainted(condition_of(*instruction)) || !branches.insert(instruction).second)
        continue;
      const auto choice = as_choice(*instruction->getParent());
      if (!choice) continue;
      has_grown = true;
      join_of_choice_[instruction->getParent()] = choice->join;
      for (const llvm::BasicBlock* arm : choice->arms) {
        if (!llvm::is_contained(joins_of_arm_[arm], choice->join))
          joins_of_arm_[arm].push_back(choice->join);
      }
      if (control_.count(choice->join) != 0) continue;
      control_[choice->join] = builder_.CreateAlloca(builder_.getInt32Ty());
      builder_.CreateStore(builder_.getInt32(0), control_[choice->join]);
    }
  }
}

Taints::Leaves Taints::of(const llvm::Value* value) const {
  const auto known = taints_.find(value);
  if (known != taints_.end()) return known->second;
  llvm::Type* type = value->getType();
  const bool is_scalar = !type->isAggregateType() && !type->isVectorTy();
  return Leaves(is_scalar ? 1 : leaves_of(type, emitter_.layout).size(), nullptr);
}

llvm::Value* Taints::any_of(const llvm::Value* value) {
  llvm::Value* any = nullptr;
  for (llvm::Value* leaf : of(value)) any = merge(any, leaf);
  return any;
}

llvm::Value* Taints::merge(llvm::Value* a, llvm::Value* b) {
  if (a == nullptr || a == b) return b;
  if (b == nullptr) return a;
  return builder_.CreateSelect(builder_.CreateIsNotNull(a), a, b);
}

llvm::Value* Taints::or_zero(llvm::Value* taint) {
  return taint != nullptr ? taint : builder_.getInt32(0);
}

void Taints::require_good(const llvm::Value* value, Use use) {
  if (llvm::Value* taint = any_of(value))
    emitter_.call(Hook::use, {.operation = static_cast<std::uint8_t>(use)}, taint);
}

llvm::Value* Taints::of_control(const llvm::BasicBlock* block) {
  llvm::Value* any = nullptr;
  for (const llvm::BasicBlock* join : joins_of_arm_.lookup(block))
    any = merge(any, builder_.CreateLoad(builder_.getInt32Ty(), control_[join]));
  return any;
}

void Taints::begin_block(llvm::BasicBlock& block) {
  std::vector<llvm::PHINode*> phis;
  for (llvm::PHINode& phi : block.phis()) {
    if (may_be_tainted(&phi)) phis.push_back(&phi);
  }
  builder_.SetInsertPoint(&block, block.begin());
  for (llvm::PHINode* phi : phis) {
    Leaves leaves = of(phi);
    for (llvm::Value*& leaf : leaves)
      leaf = builder_.CreatePHI(builder_.getInt32Ty(), phi->getNumIncomingValues());
    open_phis_.emplace_back(phi, leaves);
    set(phi, leaves);
  }
  builder_.SetInsertPoint(&block, block.getFirstInsertionPt());
  llvm::AllocaInst* control = control_.lookup(&block);
  if (control == nullptr) return;
  llvm::Value* decided_by = builder_.CreateLoad(builder_.getInt32Ty(), control);
  builder_.CreateStore(builder_.getInt32(0), control);
  for (llvm::PHINode* phi : phis) {
    for (llvm::Value*& leaf : taints_[phi]) leaf = merge(leaf, decided_by);
  }
}

void Taints::branch(llvm::Instruction& instruction) {
  const llvm::Value* condition = condition_of(instruction);
  const llvm::BasicBlock* join = join_of_choice_.lookup(instruction.getParent());
  if (join == nullptr) {
    llvm::Value* taint = any_of(condition);
    if (taint == nullptr) return;
    // In `a && b`, a good `b` that is false decides alone.
    llvm::BranchInst* second = second_test(instruction);
    if (second != nullptr && second == &second->getParent()->front()) {
      llvm::Value* decides = second->getCondition();
      if (!llvm::is_contained(llvm::successors(&instruction), second->getSuccessor(0)))
        decides = builder_.CreateNot(decides);
      decides = builder_.CreateAnd(decides,
                                   builder_.CreateIsNull(or_zero(any_of(second->getCondition()))));
      taint = builder_.CreateSelect(decides, builder_.getInt32(0), taint);
    }
    emitter_.call(Hook::use, {.operation = static_cast<std::uint8_t>(Use::branch)}, taint);
    return;
  }
  llvm::AllocaInst* control = control_[join];
  llvm::Value* earlier = builder_.CreateLoad(builder_.getInt32Ty(), control);
  builder_.CreateStore(merge(earlier, any_of(condition)), control);
}

/// A GPU gives some value where the host would trap.
void Taints::divide(llvm::Instruction& division) {
  llvm::Value* divisor = division.getOperand(1);
  llvm::Type* type = divisor->getType();
  llvm::Value* is_zero = builder_.CreateIsNull(divisor);
  llvm::Value* traps = is_zero;
  if (division.getOpcode() == llvm::Instruction::SDiv ||
      division.getOpcode() == llvm::Instruction::SRem) {
    auto* least =
        llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(type->getScalarSizeInBits()));
    traps = builder_.CreateOr(
        traps,
        builder_.CreateAnd(builder_.CreateICmpEQ(division.getOperand(0), least),
                           builder_.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type))));
  }
  Leaves leaves = combined(division);
  for (size_t index = 0; index < leaves.size(); ++index) {
    llvm::Value* own = type->isVectorTy() ? builder_.CreateExtractElement(is_zero, index) : is_zero;
    leaves[index] =
        merge(leaves[index],
              builder_.CreateSelect(own, builder_.getInt32(divided_by_zero), builder_.getInt32(0)));
  }
  set(&division, leaves);
  division.setOperand(1, builder_.CreateSelect(traps, llvm::ConstantInt::get(type, 1), divisor));
}

/// Empty unless the instruction only moves leaves about.
Taints::Leaves Taints::rearranged(llvm::Instruction& instruction) {
  const auto source = [&](unsigned operand) { return of(instruction.getOperand(operand)); };
  const auto shape = [&] {
    return leaves_of(instruction.getOperand(0)->getType(), emitter_.layout);
  };
  Leaves leaves = of(&instruction);
  if (const auto* part = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction)) {
    std::copy_n(source(0).begin() + first_leaf_at(shape(), part->getIndices()), leaves.size(),
                leaves.begin());
  } else if (const auto* whole = llvm::dyn_cast<llvm::InsertValueInst>(&instruction)) {
    leaves = source(0);
    llvm::copy(source(1), leaves.begin() + first_leaf_at(shape(), whole->getIndices()));
  } else if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
    Leaves both = source(0);
    both.append(source(1));
    for (unsigned index = 0; index < leaves.size(); ++index) {
      const int from = shuffle->getMaskValue(index);
      if (from >= 0) leaves[index] = both[static_cast<size_t>(from)];
    }
  } else if (llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(instruction)) {
    llvm::Value* position = instruction.getOperand(instruction.getNumOperands() - 1);
    require_good(position, Use::address);
    const auto if_at = [&](size_t index, llvm::Value* then, llvm::Value* otherwise) {
      if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(position))
        return known->equalsInt(index) ? then : otherwise;
      return builder_.CreateSelect(
          builder_.CreateICmpEQ(position, llvm::ConstantInt::get(position->getType(), index)),
          or_zero(then), or_zero(otherwise));
    };
    const Leaves elements = source(0);
    for (size_t index = 0; index < elements.size(); ++index) {
      if (llvm::isa<llvm::InsertElementInst>(instruction)) {
        leaves[index] = if_at(index, source(1)[0], elements[index]);
      } else {
        leaves[0] = if_at(index, elements[index], leaves[0]);
      }
    }
  } else if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&instruction)) {
    for (size_t index = 0; index < leaves.size(); ++index) {
      llvm::Value* condition = select->getCondition();
      const bool is_each = condition->getType()->isVectorTy();
      if (is_each) condition = builder_.CreateExtractElement(condition, index);
      leaves[index] = merge(
          source(0)[is_each ? index : 0],
          builder_.CreateSelect(condition, or_zero(source(1)[index]), or_zero(source(2)[index])));
    }
  } else {
    return {};
  }
  return leaves;
}

/// An operand's taint, unless the other settles the result alone, as an integer 0 does a product.
llvm::Value* Taints::unless_decided(llvm::Instruction& instruction, unsigned operand) {
  llvm::Value* taint = any_of(instruction.getOperand(operand));
  llvm::Value* other = instruction.getOperand(1 - operand);
  if (taint == nullptr || llvm::isa<llvm::Constant>(other)) return taint;
  llvm::Value* decides =
      instruction.getOpcode() == llvm::Instruction::Or ? other : builder_.CreateIsNull(other);
  if (llvm::Value* others = any_of(other))
    decides = builder_.CreateAnd(decides, builder_.CreateIsNull(others));
  return builder_.CreateSelect(decides, builder_.getInt32(0), taint);
}

Taints::Leaves Taints::combined(llvm::Instruction& instruction) {
  const unsigned opcode = instruction.getOpcode();
  if (instruction.getType()->isIntegerTy() &&
      (opcode == llvm::Instruction::Mul || opcode == llvm::Instruction::And ||
       (opcode == llvm::Instruction::Or && instruction.getType()->isIntegerTy(1)))) {
    llvm::Value* first = unless_decided(instruction, 0);
    return {merge(first, unless_decided(instruction, 1))};
  }
  Leaves leaves = of(&instruction);
  for (const llvm::Value* operand : instruction.operands()) {
    if (!may_be_tainted(operand)) continue;
    const Leaves parts = of(operand);
    // Each leaf takes the parts that it lines up with, which also suits a cast between vectors.
    for (size_t index = 0; index < leaves.size(); ++index) {
      const size_t first = index * parts.size() / leaves.size();
      const size_t end = std::max(first + 1, (index + 1) * parts.size() / leaves.size());
      for (size_t part = first; part < end; ++part)
        leaves[index] = merge(leaves[index], parts[part]);
    }
  }
  return leaves;
}

void Taints::propagate(llvm::Instruction& instruction) {
  if (llvm::isa<llvm::PHINode>(instruction)) return;
  if (may_be_tainted(condition_of(instruction))) return branch(instruction);
  if (!may_be_tainted(&instruction)) return;
  if (is_marked(instruction, unset_mark))
    return set(&instruction, Leaves(of(&instruction).size(), builder_.getInt32(unset_private)));
  if (may_divide_by_zero(instruction)) return divide(instruction);
  Leaves leaves = rearranged(instruction);
  set(&instruction, leaves.empty() ? combined(instruction) : leaves);
}

void Taints::finish() {
  for (const auto& [phi, leaves] : open_phis_) {
    for (unsigned edge = 0; edge < phi->getNumIncomingValues(); ++edge) {
      const Leaves incoming = of(phi->getIncomingValue(edge));
      for (size_t index = 0; index < leaves.size(); ++index) {
        llvm::cast<llvm::PHINode>(leaves[index])
            ->addIncoming(or_zero(incoming[index]), phi->getIncomingBlock(edge));
      }
    }
  }
}

}  // namespace lockstep::checker
