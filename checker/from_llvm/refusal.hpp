#pragma once

#include <llvm/IR/Instruction.h>

#include <stdexcept>
#include <string>

namespace lockstep::checker {

/// The code holds something that cannot be run faithfully.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  /// In a compiler's form, at the user's own line.
  Refusal(const llvm::Instruction& where, const std::string& what);
};

/// The code is wrong, whatever runs it.
class SourceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Another file of the program may define it.
class UndefinedName : public Refusal {
 public:
  using Refusal::Refusal;
};

}  // namespace lockstep::checker
