#include "checker/from_llvm/emitter.hpp"

#include <llvm/ADT/PostOrderIterator.h>

#include "checker/from_llvm/hook_calls.hpp"

namespace lockstep::checker {

Emitter::Emitter(llvm::Function& function, Tables& module_tables)
    : builder(&*function.getEntryBlock().begin()),
      tables(module_tables),
      layout(function.getParent()->getDataLayout()),
      dominators(function),
      loops(dominators) {
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    for (llvm::Instruction& instruction : *block) in_order.push_back(&instruction);
  }
  lane_ = builder.CreateIntToPtr(call_hook(builder, Hook::current_lane, {}),
                                 llvm::PointerType::get(function.getContext(), 0));
}

void Emitter::move_to(llvm::Instruction& instruction) {
  builder.SetInsertPoint(&instruction);
  at_ = &instruction;
}

std::uint32_t Emitter::add_site(Site site) {
  site.order = next_order_++;
  site.depth = static_cast<std::uint16_t>(loops.getLoopDepth(at_->getParent()));
  // The compiler's own instructions have no line, so they borrow the next one's.
  const llvm::Instruction* placed = at_;
  while ((!placed->getDebugLoc() || placed->getDebugLoc().getLine() == 0) &&
         !placed->isTerminator())
    placed = placed->getNextNode();
  return tables.add_site(site, *placed);
}

llvm::Value* Emitter::call(Hook hook, Site site, llvm::ArrayRef<llvm::Value*> operands) {
  return call(hook, add_site(site), operands);
}

llvm::Value* Emitter::call(Hook hook, std::uint32_t site, llvm::ArrayRef<llvm::Value*> operands) {
  llvm::SmallVector<llvm::Value*, 6> arguments = {lane_, number(site)};
  for (llvm::Value* operand : operands) arguments.push_back(to_bits(builder, operand));
  return call_hook(builder, hook, arguments);
}

llvm::Value* Emitter::read_lane(size_t offset, llvm::Type* type) {
  return builder.CreateLoad(type, builder.CreateConstGEP1_64(builder.getInt8Ty(), lane_, offset));
}

}  // namespace lockstep::checker
