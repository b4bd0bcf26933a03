#include "checker/from_llvm/origins.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include "checker/from_llvm/refusal.hpp"

namespace lockstep::checker {

std::uint64_t size_of(const llvm::AllocaInst& variable, const llvm::DataLayout& layout) {
  const auto* count = llvm::dyn_cast<llvm::ConstantInt>(variable.getArraySize());
  if (count == nullptr)
    throw Refusal(variable, "the checker does not model arrays of varying size");
  return count->getZExtValue() *
         std::uint64_t{layout.getTypeAllocSize(variable.getAllocatedType())};
}

void Origins::check(llvm::Value* pointer, llvm::Value* bytes) {
  const auto objects = objects_of(pointer);
  const auto is_private = [](const llvm::Value* one) { return llvm::isa<llvm::AllocaInst>(one); };
  if (llvm::any_of(objects, is_private) && !is_plainly_private(pointer, bytes)) {
    llvm::Value* offset = emitter_.builder.CreateSub(to_bits(emitter_.builder, pointer),
                                                     follow(pointer, Fact::private_start));
    emitter_.call(Hook::reach, Site{}, {offset, bytes, follow(pointer, Fact::private_size)});
  }
  // Shared memory's addresses name their variable themselves.
  const auto is_listed = [&](const llvm::Value* one) {
    return memory_of(one) != Memory::shared && emitter_.tables.object_of(one) != Site::any_object;
  };
  if (objects.size() > 1 && llvm::any_of(objects, is_listed))
    emitter_.call(Hook::origin, Site{}, {pointer, bytes, follow(pointer, Fact::object)});
}

bool Origins::is_plainly_private(const llvm::Value* pointer, const llvm::Value* bytes) const {
  llvm::APInt offset(64, 0);
  const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(
      pointer->stripAndAccumulateConstantOffsets(emitter_.layout, offset, true));
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(bytes);
  if (variable == nullptr || length == nullptr) return false;
  const std::uint64_t size = size_of(*variable, emitter_.layout);
  return offset.ult(size) && length->getZExtValue() <= size - offset.getZExtValue();
}

llvm::Value* Origins::follow(llvm::Value* pointer, Fact fact) {
  llvm::Value* source = llvm::getUnderlyingObject(pointer, 0);
  // A twin is known before its operands are, since in a loop they lead back to it.
  llvm::Value*& known = known_[{source, fact}];
  if (known != nullptr) return known;
  if (auto* phi = llvm::dyn_cast<llvm::PHINode>(source)) {
    llvm::PHINode* twin = llvm::IRBuilder<>(phi).CreatePHI(emitter_.builder.getInt64Ty(),
                                                           phi->getNumIncomingValues());
    known = twin;
    for (const llvm::Use& edge : phi->incoming_values())
      twin->addIncoming(follow(edge, fact), phi->getIncomingBlock(edge));
  } else if (auto* select = llvm::dyn_cast<llvm::SelectInst>(source)) {
    llvm::SelectInst* twin = llvm::IRBuilder<>(select).Insert(
        llvm::SelectInst::Create(select->getCondition(), emitter_.number(0), emitter_.number(0)));
    known = twin;
    twin->setTrueValue(follow(select->getTrueValue(), fact));
    twin->setFalseValue(follow(select->getFalseValue(), fact));
  } else {
    known = fact_of(*source, fact);
  }
  return known;
}

llvm::Value* Origins::fact_of(llvm::Value& object, Fact fact) {
  if (fact == Fact::object) return emitter_.number(emitter_.tables.object_of(&object));
  auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&object);
  if (fact == Fact::private_size)
    return emitter_.number(variable != nullptr ? size_of(*variable, emitter_.layout) : UINT64_MAX);
  if (variable == nullptr) return emitter_.number(0);
  llvm::IRBuilder<> builder(variable->getNextNode());
  return to_bits(builder, variable);
}

}  // namespace lockstep::checker
