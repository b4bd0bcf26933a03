#pragma once

#include <llvm-c/TargetMachine.h>
#include <llvm/IR/Module.h>

#include <memory>

namespace lockstep::checker {

/// This machine's code generator.
class HostTarget {
 public:
  HostTarget();

  /// From here on, every pointer has the host's size.
  void adopt(llvm::Module& module) const;
  void write_object(llvm::Module& module, const char* path) const;

 private:
  std::shared_ptr<LLVMOpaqueTargetMachine> machine_;
};

}  // namespace lockstep::checker
