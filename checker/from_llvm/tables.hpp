#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "checker/from_llvm/ir.hpp"
#include "checker/program/module_format.hpp"

namespace lockstep::checker {

/// Collects what the scheduler must know of a module, and writes it into that module.
class Tables {
 public:
  /// Lists the variables and kernels.
  explicit Tables(llvm::Module& module);

  /// Returns its number.
  std::uint32_t add_site(Site site, const llvm::Instruction& at);
  /// For Site::object.
  [[nodiscard]] std::uint16_t object_of(const llvm::Value* pointer) const;
  /// The scheduler looks for races only in buffers that a kernel may write.
  void note_write(const llvm::Function& function, const llvm::Value* pointer);
  void note_release(const llvm::Function& function);
  /// Empties a kernel that cannot be checked, so that the others still can be.
  void refuse(llvm::Function& kernel, const std::string& why);

  /// Also gives shared variables their addresses, and each kernel an entry point.
  void write();

 private:
  std::uint32_t add_text(llvm::StringRef text);
  std::uint32_t add_frame(const llvm::DILocation* location);
  void add_variable(llvm::GlobalVariable& variable);
  void add_kernel(llvm::Function& function);
  /// The function itself if it is a kernel, and otherwise every kernel.
  std::vector<KernelEntry*> kernels_that_run(const llvm::Function& function);

  llvm::Module& module_;
  std::string text_;
  llvm::StringMap<std::uint32_t> text_offsets_;
  std::vector<Frame> frames_ = {Frame{}};
  llvm::DenseMap<const llvm::DILocation*, std::uint32_t> frame_numbers_;
  std::vector<Site> sites_;
  std::vector<Variable> variables_;
  std::vector<llvm::GlobalVariable*> variable_values_;
  std::vector<KernelEntry> kernels_;
  std::vector<llvm::Function*> kernel_values_;
  std::vector<Parameter> parameters_;
  std::vector<std::uint32_t> uses_;
};

}  // namespace lockstep::checker
