#pragma once

#include "checker/from_llvm/origins.hpp"
#include "checker/from_llvm/taints.hpp"

namespace lockstep::checker {

/// What the lowering of one instruction works with.
struct Step {
  Emitter& emitter;
  Taints& taints;
  Origins& origins;
  unsigned wave_width;
  /// Instructions and their new values. They are swapped at the end, so that every analysis still
  /// sees the original code.
  std::vector<std::pair<llvm::Instruction*, llvm::Value*>> replaced = {};

  void replace(llvm::Instruction& old, llvm::Value* value = nullptr) {
    replaced.emplace_back(&old, value);
  }
  /// The taint of what the last hook returned, or null if `result` cannot have one.
  llvm::Value* returned_taint(const llvm::Instruction& result) {
    if (!taints.may_be_tainted(&result)) return nullptr;
    return emitter.read_lane(offsetof(Lane, taint), emitter.builder.getInt32Ty());
  }
};

// Each returns false if the instruction is not of its kind.

/// Loads, stores, atomics, fences, and copies and fills of memory.
bool lower_access(Step& step, llvm::Instruction& instruction);
/// Calls that involve the other lanes of a wave, or the rest of the group.
bool lower_collective(Step& step, llvm::CallInst& call);
/// Calls that ask where the work-item is, or that reach the host: indices, clocks and `printf`.
bool lower_service(Step& step, llvm::CallInst& call);

}  // namespace lockstep::checker
