#include "checker/from_llvm/instrument.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InlineAsm.h>

#include "checker/from_llvm/refusal.hpp"
#include "checker/from_llvm/step.hpp"

namespace lockstep::checker {
namespace {

/// Lanes meet at a wave operation only on the same trip of each loop around it.
void count_trips(Emitter& emitter, llvm::BasicBlock& header, llvm::Instruction& first) {
  llvm::IRBuilder<>& builder = emitter.builder;
  builder.SetInsertPoint(&header, header.begin());
  llvm::PHINode* trip = builder.CreatePHI(builder.getInt64Ty(), 2);
  emitter.move_to(first);
  emitter.call(Hook::trip, Site{}, trip);
  llvm::Value* next = builder.CreateAdd(trip, emitter.number(1));
  const llvm::Loop& loop = *emitter.loops.getLoopFor(&header);
  for (llvm::BasicBlock* from : llvm::predecessors(&header))
    trip->addIncoming(loop.contains(from) ? next : emitter.number(0), from);
}

void refuse_if_unknown(const llvm::CallInst& call) {
  if (const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand())) {
    const llvm::StringRef text = llvm::StringRef(assembly->getAsmString()).trim().split('\n').first;
    throw Refusal(call, "the checker does not model inline assembly: " + text.str());
  }
  const auto* callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
  if (callee == nullptr) return;
  const std::string name = llvm::demangle(callee->getName().str());
  if (is_kernel(*callee))
    throw Refusal(call, "the checker does not model a recursive call of the kernel " + name);
  if (!callee->isDeclaration()) return;
  if (name.starts_with("__ockl_dm_"))
    throw Refusal(call, "the checker does not model malloc and free in a kernel");
  if (callee->isIntrinsic() || name.starts_with("__ockl_"))
    throw Refusal(call, "the checker does not model " + name);
  throw UndefinedName(call, "undefined function " + name);
}

/// A call that stays, because it is recursive or goes through a pointer.
void lower_call(Step& step, llvm::CallInst& call) {
  refuse_if_unknown(call);
  for (const llvm::Value* operand : call.operands())
    step.taints.require_good(operand, Use::argument);
  const std::uint32_t site = step.emitter.add_site({});
  step.emitter.call(Hook::call, site, {});
  step.emitter.builder.SetInsertPoint(call.getNextNode());
  step.emitter.call(Hook::returned, site, {});
}

void lower(Step& step, llvm::Instruction& instruction) {
  step.emitter.move_to(instruction);
  if (lower_access(step, instruction)) return;
  auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call != nullptr && !is_arithmetic_call(*call)) {
    if (!lower_collective(step, *call) && !lower_service(step, *call)) lower_call(step, *call);
  } else if (llvm::isa<llvm::UnreachableInst>(instruction)) {
    step.emitter.call(Hook::trap, Site{});
  } else if (llvm::isa<llvm::ReturnInst>(instruction) && instruction.getNumOperands() > 0) {
    step.taints.require_good(instruction.getOperand(0), Use::argument);
  } else {
    step.taints.propagate(instruction);
  }
}

void require_stack_room(llvm::Function& function) {
  std::uint64_t bytes = 0;
  for (const llvm::Instruction& instruction : function.getEntryBlock()) {
    const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable == nullptr) continue;
    bytes += function.getParent()->getDataLayout().getTypeAllocSize(variable->getAllocatedType());
    if (bytes <= most_private_bytes) continue;
    throw Refusal("error: the private variables of " + llvm::demangle(function.getName().str()) +
                  " exceed a work-item's 128 KiB");
  }
}

void instrument_function(llvm::Function& function, Tables& tables, unsigned wave_width) {
  require_stack_room(function);
  hoist_second_tests(function);
  Emitter emitter(function, tables);
  Taints taints(function, emitter);
  Origins origins(emitter);
  Step step{emitter, taints, origins, wave_width};
  const llvm::BasicBlock* begun = nullptr;
  for (llvm::Instruction* instruction : emitter.in_order) {
    if (llvm::isa<llvm::PHINode>(instruction)) continue;
    llvm::BasicBlock* block = instruction->getParent();
    if (std::exchange(begun, block) != block) {
      taints.begin_block(*block);
      if (emitter.loops.isLoopHeader(block)) count_trips(emitter, *block, *instruction);
    }
    lower(step, *instruction);
  }
  taints.finish();
  for (const auto& [old, value] : step.replaced) {
    if (value != nullptr) old->replaceAllUsesWith(value);
  }
  for (const auto& entry : step.replaced) entry.first->eraseFromParent();
}

}  // namespace

void instrument(llvm::Module& module, unsigned wave_width) {
  Tables tables(module);
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || function.hasFnAttribute(arithmetic_mark)) continue;
    try {
      instrument_function(function, tables, wave_width);
    } catch (const UndefinedName&) {
      throw;
    } catch (const Refusal& refusal) {
      if (!is_kernel(function)) throw;
      tables.refuse(function, refusal.what());
    }
  }
  tables.write();
}

}  // namespace lockstep::checker
