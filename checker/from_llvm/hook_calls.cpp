#include "checker/from_llvm/hook_calls.hpp"

namespace lockstep::checker {

llvm::CallInst* call_hook(llvm::IRBuilder<>& builder, Hook hook,
                          llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::Type* pointer = llvm::PointerType::get(module.getContext(), 0);
  // Only declared here: Tables::write defines it.
  const std::string name = "lockstep_hook_" + std::to_string(static_cast<unsigned>(hook));
  llvm::GlobalVariable* slot = module.getNamedGlobal(name);
  if (slot == nullptr) {
    slot = new llvm::GlobalVariable(module, pointer, false, llvm::GlobalValue::ExternalLinkage,
                                    nullptr, name, nullptr, llvm::GlobalValue::NotThreadLocal, 0);
  }
  llvm::LoadInst* function = builder.CreateLoad(pointer, slot);
  mark(*function, unwatched_mark);
  llvm::SmallVector<llvm::Type*, 6> types;
  for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
  return builder.CreateCall(llvm::FunctionType::get(builder.getInt64Ty(), types, false), function,
                            arguments);
}

}  // namespace lockstep::checker
