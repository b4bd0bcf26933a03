#include "checker/from_llvm/waits.hpp"

#include <llvm/ADT/SetVector.h>

#include "checker/from_llvm/ir.hpp"

namespace lockstep::checker {
namespace {

using Reached = llvm::SmallSetVector<const llvm::Instruction*, 32>;

/// What is computed from `read`. A branch also decides the values that its arms bring together.
Reached reached_from(const llvm::Instruction& read) {
  Reached reached;
  reached.insert(&read);
  for (size_t next = 0; next < reached.size(); ++next) {
    const llvm::Instruction* from = reached[next];
    for (const llvm::User* user : from->users()) {
      const auto* to = llvm::cast<llvm::Instruction>(user);
      if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(to)) reached.insert(to);
    }
    if (!from->isTerminator()) continue;
    for (const llvm::BasicBlock* arm : llvm::successors(from)) {
      for (const llvm::BasicBlock* join : {arm, arm->getSingleSuccessor()}) {
        if (join == nullptr) continue;
        for (const llvm::PHINode& choice : join->phis()) reached.insert(&choice);
      }
    }
  }
  return reached;
}

bool polls(const llvm::Instruction& instruction) {
  return instruction.mayReadFromMemory() &&
         !llvm::isa<llvm::StoreInst, llvm::FenceInst>(instruction) &&
         (instruction.isAtomic() || instruction.isVolatile());
}

bool decides_exit(const Reached& reached, const llvm::Loop& loop) {
  return llvm::any_of(reached, [&](const llvm::Instruction* user) {
    return user->isTerminator() && loop.contains(user) && loop.isLoopExiting(user->getParent());
  });
}

/// The same address, though it may have been computed twice.
bool is_same_address(const llvm::Value* a, const llvm::Value* b, unsigned depth = 6) {
  a = a->stripPointerCasts();
  b = b->stripPointerCasts();
  if (a == b) return true;
  const auto* first = llvm::dyn_cast<llvm::Instruction>(a);
  const auto* second = llvm::dyn_cast<llvm::Instruction>(b);
  if (depth == 0 || first == nullptr || second == nullptr || llvm::isa<llvm::PHINode>(first) ||
      !first->isSameOperationAs(second)) {
    return false;
  }
  for (unsigned at = 0; at < first->getNumOperands(); ++at) {
    if (!is_same_address(first->getOperand(at), second->getOperand(at), depth - 1)) return false;
  }
  return true;
}

}  // namespace

bool is_awaited(const llvm::Instruction& read, const llvm::LoopInfo& loops) {
  if (read.use_empty() || loops.empty()) return false;
  const Reached reached = reached_from(read);
  const llvm::Loop* own = loops.getLoopFor(read.getParent());
  if (own != nullptr && decides_exit(reached, *own)) return true;
  // The first read may stand before the loop that repeats it, or gather flags in an inner one.
  return llvm::any_of(loops.getLoopsInPreorder(), [&](const llvm::Loop* loop) {
    const auto repeats_it = [&](const llvm::Instruction& other) {
      return polls(other) && is_same_address(other.getOperand(0), read.getOperand(0));
    };
    const auto holds_repeat = [&](const llvm::BasicBlock* block) {
      return llvm::any_of(*block, repeats_it);
    };
    return decides_exit(reached, *loop) && llvm::any_of(loop->blocks(), holds_repeat);
  });
}

bool seeds_swap(const llvm::LoadInst& read, const llvm::LoopInfo& loops) {
  // Only copies of the value are followed, so this ends quickly.
  Reached copies;
  copies.insert(&read);
  for (size_t next = 0; next < copies.size(); ++next) {
    for (const llvm::User* user : copies[next]->users()) {
      if (llvm::isa<llvm::PHINode, llvm::BitCastInst>(user))
        copies.insert(llvm::cast<llvm::Instruction>(user));
      const auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(user);
      if (swap != nullptr && swap->getCompareOperand() == copies[next] &&
          loops.getLoopFor(swap->getParent()) != nullptr &&
          is_same_address(swap->getPointerOperand(), read.getPointerOperand())) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace lockstep::checker
