#include "checker/from_llvm/host_target.hpp"

#include <stdexcept>

#include <llvm-c/Core.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>

#include "checker/from_llvm/ir.hpp"

namespace lockstep::checker {
namespace {

std::string owned(char* message) {
  std::string text = message;
  LLVMDisposeMessage(message);
  return text;
}

/// What is left of the GPU in a function: its calling convention, attributes and address spaces.
void retarget_to_host(llvm::Function& function) {
  if (function.isIntrinsic()) return;
  function.setCallingConv(llvm::CallingConv::C);
  function.setAttributes({});
  if (function.isDeclaration()) return;
  function.setLinkage(llvm::GlobalValue::InternalLinkage);
  // A finding unwinds the work-items.
  function.setUWTableKind(llvm::UWTableKind::Sync);
  for (llvm::Instruction* instruction : instructions_of(function)) {
    llvm::IRBuilder<> builder(instruction);
    llvm::Value* pointer = nullptr;
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(instruction)) {
      call->setCallingConv(llvm::CallingConv::C);
      call->setAttributes({});
      call->setTailCall(false);
      if (call->isLifetimeStartOrEnd()) call->eraseFromParent();
    } else if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(instruction)) {
      if (variable->getAddressSpace() == 0) continue;
      llvm::AllocaInst* own =
          builder.CreateAlloca(variable->getAllocatedType(), variable->getArraySize());
      own->setAlignment(variable->getAlign());
      pointer = own;
    } else if (llvm::isa<llvm::AddrSpaceCastInst>(instruction)) {
      pointer = instruction->getOperand(0);
    }
    if (pointer == nullptr) continue;
    instruction->replaceAllUsesWith(
        from_bits(builder, to_bits(builder, pointer), instruction->getType()));
    instruction->eraseFromParent();
  }
}

}  // namespace

HostTarget::HostTarget() {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  const std::string triple = owned(LLVMGetDefaultTargetTriple());
  LLVMTargetRef target = nullptr;
  char* problem = nullptr;
  if (LLVMGetTargetFromTriple(triple.c_str(), &target, &problem) != 0)
    throw std::runtime_error(owned(problem));
  // Most of the time is spent in the hooks, so optimising would cost more than it saves.
  machine_.reset(LLVMCreateTargetMachine(target, triple.c_str(), "", "", LLVMCodeGenLevelNone,
                                         LLVMRelocPIC, LLVMCodeModelDefault),
                 LLVMDisposeTargetMachine);
}

void HostTarget::adopt(llvm::Module& module) const {
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine_.get());
  LLVMSetModuleDataLayout(llvm::wrap(&module), layout);
  LLVMDisposeTargetData(layout);
  LLVMSetTarget(llvm::wrap(&module), owned(LLVMGetTargetMachineTriple(machine_.get())).c_str());
}

void HostTarget::write_object(llvm::Module& module, const char* path) const {
  llvm::StripDebugInfo(module);
  for (llvm::Function& function : module) retarget_to_host(function);
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (function.isDeclaration() && function.use_empty()) function.eraseFromParent();
  }
  if (llvm::verifyModule(module, &llvm::errs()))
    throw std::runtime_error("error: the checker made invalid code of this program");
  char* problem = nullptr;
  if (LLVMTargetMachineEmitToFile(machine_.get(), llvm::wrap(&module), const_cast<char*>(path),
                                  LLVMObjectFile, &problem) != 0) {
    throw std::runtime_error(owned(problem));
  }
}

}  // namespace lockstep::checker
