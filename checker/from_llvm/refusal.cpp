#include "checker/from_llvm/refusal.hpp"

#include <llvm/IR/DebugInfoMetadata.h>

#include "checker/program/vendors_files.hpp"

namespace lockstep::checker {
namespace {

std::string place_of(const llvm::DILocation& location) {
  return location.getFilename().str() + ":" + std::to_string(location.getLine()) + ":" +
         std::to_string(location.getColumn());
}

std::string as_diagnostic(const llvm::Instruction& where, const std::string& what) {
  const llvm::DILocation* own = where.getDebugLoc().get();
  if (own == nullptr) return "error: " + what;
  std::string notes;
  for (; own->getInlinedAt() != nullptr && is_vendors_file(own->getFilename());
       own = own->getInlinedAt()) {
    notes += "\n" + place_of(*own) + ": note: by way of this line";
  }
  for (const auto* caller = own->getInlinedAt(); caller != nullptr; caller = caller->getInlinedAt())
    notes += "\n" + place_of(*caller) + ": note: called from here";
  return place_of(*own) + ": error: " + what + notes;
}

}  // namespace

Refusal::Refusal(const llvm::Instruction& where, const std::string& what)
    : runtime_error(as_diagnostic(where, what)) {}

}  // namespace lockstep::checker
