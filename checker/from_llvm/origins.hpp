#pragma once

#include <map>

#include "checker/from_llvm/emitter.hpp"

namespace lockstep::checker {

/// Throws for an array of varying size.
std::uint64_t size_of(const llvm::AllocaInst& variable, const llvm::DataLayout& layout);

/// Holds an access to the object that its pointer came from, where a Site alone cannot: in a
/// private variable, and in whichever of several objects the code has chosen.
class Origins {
 public:
  explicit Origins(Emitter& emitter) : emitter_(emitter) {}

  void check(llvm::Value* pointer, llvm::Value* bytes);

 private:
  /// What is no private variable starts at 0, and has the largest size.
  enum class Fact : std::uint8_t { object, private_start, private_size };

  [[nodiscard]] bool is_plainly_private(const llvm::Value* pointer, const llvm::Value* bytes) const;
  /// Each choice between pointers gets a twin, which chooses between their objects' facts.
  llvm::Value* follow(llvm::Value* pointer, Fact fact);
  llvm::Value* fact_of(llvm::Value& object, Fact fact);

  Emitter& emitter_;
  std::map<std::pair<const llvm::Value*, Fact>, llvm::Value*> known_;
};

}  // namespace lockstep::checker
