#include "checker/from_llvm/flatten.hpp"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/ADT/SetOperations.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "checker/from_llvm/as_written.hpp"
#include "checker/from_llvm/ir.hpp"
#include "core/kernel_alias.hpp"

namespace lockstep::checker {
namespace {

void run_passes(llvm::Module& module, const char* passes) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef problem = LLVMRunPasses(llvm::wrap(&module), passes, nullptr, options);
  LLVMDisposePassBuilderOptions(options);
  if (problem != nullptr) throw std::runtime_error(LLVMGetErrorMessage(problem));
}

/// Gives part of a variable a first value that stands for "never set", wherever its life starts.
void start_unset(llvm::AllocaInst& variable, llvm::Type* type, std::uint64_t offset) {
  std::vector<llvm::Instruction*> births;
  for (llvm::User* user : variable.users()) {
    if (callee_name(*user).starts_with("llvm.lifetime.start"))
      births.push_back(llvm::cast<llvm::Instruction>(user));
  }
  if (births.empty()) births.push_back(&variable);
  for (llvm::Instruction* birth : births) {
    llvm::IRBuilder<> builder(birth->getNextNode());
    auto* unset = builder.Insert(new llvm::FreezeInst(llvm::Constant::getNullValue(type)));
    mark(*unset, unset_mark);
    llvm::Value* part = offset == 0
                            ? &variable
                            : builder.CreateConstGEP1_64(builder.getInt8Ty(), &variable, offset);
    mark(*builder.CreateAlignedStore(unset, part,
                                     llvm::commonAlignment(variable.getAlign(), offset)),
         unset_mark);
  }
}

/// For the arrays and structs that are about to be taken apart.
void start_members_unset(llvm::Function& function) {
  constexpr std::uint64_t largest = 2048;
  const llvm::DataLayout& layout = function.getParent()->getDataLayout();
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(instruction);
    if (variable == nullptr || layout.getTypeAllocSize(variable->getAllocatedType()) > largest)
      continue;
    for (const Leaf& leaf : leaves_of(variable->getAllocatedType(), layout))
      start_unset(*variable, leaf.type, leaf.offset);
  }
}

/// A variable that stayed in memory starts unset anyway.
void drop_unset_stores(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (llvm::isa<llvm::StoreInst>(instruction) && is_marked(*instruction, unset_mark))
      instruction->eraseFromParent();
  }
}

/// HIP's front end reaches each variable through a generic pointer, which hides it from promotion.
void use_directly(llvm::AllocaInst& variable) {
  for (llvm::User* user : llvm::make_early_inc_range(variable.users())) {
    auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastInst>(user);
    if (cast == nullptr) continue;
    cast->replaceUsesWithIf(&variable, [](const llvm::Use& use) {
      return llvm::isa<llvm::LoadInst>(use.getUser()) ||
             (llvm::isa<llvm::StoreInst>(use.getUser()) && use.getOperandNo() == 1);
    });
    if (cast->use_empty()) cast->eraseFromParent();
  }
}

/// Newer front ends turn a kernel's global pointer into a generic one by storing it and loading it
/// again. That would become a conversion to a number, which forgets the pointer's buffer.
void cast_stored_pointers(llvm::AllocaInst& variable) {
  llvm::Type* type = variable.getAllocatedType();
  for (llvm::User* user : variable.users()) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    if (store == nullptr || !type->isPointerTy()) continue;
    llvm::Value* value = store->getValueOperand();
    if (llvm::isa<llvm::Argument>(value) && value->getType()->isPointerTy())
      store->setOperand(0, llvm::IRBuilder<>(store).CreateAddrSpaceCast(value, type));
  }
}

bool promote_variables(llvm::Function& function) {
  std::vector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      variables.push_back(variable);
  }
  llvm::erase_if(variables, [](llvm::AllocaInst* variable) {
    use_directly(*variable);
    cast_stored_pointers(*variable);
    return !llvm::isAllocaPromotable(variable);
  });
  if (variables.empty()) return false;
  for (llvm::AllocaInst* variable : variables) {
    llvm::Type* type = variable->getAllocatedType();
    if (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy() || type->isPointerTy())
      start_unset(*variable, type, 0);
  }
  llvm::DominatorTree dominators(function);
  llvm::PromoteMemToReg(variables, dominators);
  return true;
}

llvm::Value* simpler(llvm::Instruction& instruction, const llvm::DataLayout& layout) {
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    // Only a whole variable: an element's index may be out of bounds.
    auto* whole =
        llvm::dyn_cast<llvm::GlobalVariable>(load->getPointerOperand()->stripPointerCasts());
    return whole != nullptr && whole->getValueType() == load->getType()
               ? llvm::ConstantFoldLoadFromConstPtr(whole, load->getType(), layout)
               : nullptr;
  }
  if (instruction.mayReadOrWriteMemory() || is_marked(instruction, unset_mark) ||
      instruction.isIntDivRem() || llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction) ||
      instruction.getType()->isVoidTy()) {
    return nullptr;
  }
  llvm::Value* value = llvm::simplifyInstruction(&instruction, layout);
  // A shift that goes too far stays, so that its result is followed.
  const bool is_too_far = instruction.isShift() && llvm::isa_and_nonnull<llvm::UndefValue>(value);
  return value == &instruction || is_too_far ? nullptr : value;
}

/// Above all this removes the libraries' branches for other GPUs.
void fold_constants(llvm::Function& function) {
  const llvm::DataLayout& layout = function.getParent()->getDataLayout();
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (llvm::Instruction* instruction : instructions_of(function)) {
      if (llvm::Value* value = simpler(*instruction, layout)) {
        instruction->replaceAllUsesWith(value);
        instruction->eraseFromParent();
      }
    }
    for (llvm::BasicBlock& block : function) has_changed |= llvm::ConstantFoldTerminator(&block);
    has_changed |= llvm::EliminateUnreachableBlocks(function);
  }
  for (llvm::BasicBlock& block : llvm::make_early_inc_range(function))
    llvm::MergeBlockIntoPredecessor(&block);
  const auto instructions = instructions_of(function);
  for (llvm::Instruction* instruction : llvm::reverse(instructions)) {
    if (!instruction->mayReadOrWriteMemory() && llvm::isInstructionTriviallyDead(instruction))
      instruction->eraseFromParent();
  }
}

bool is_self_contained(const llvm::Instruction& instruction) {
  if (const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction)) {
    const auto* table = llvm::dyn_cast_or_null<llvm::GlobalVariable>(sole_object(pointer));
    return memory_of(pointer) == Memory::own || (table != nullptr && table->isConstant());
  }
  if (!llvm::isa<llvm::CallInst>(instruction)) return !instruction.mayReadOrWriteMemory();
  return is_arithmetic_call(instruction) || instruction.isLifetimeStartOrEnd();
}

/// The result of such a function is as good as its arguments.
bool is_library_mathematics(llvm::Function& function) {
  // Straight code passes unset values on by itself, and is quicker inlined.
  const unsigned worth_a_call = function.size() == 1 ? 64 : 8;
  const auto is_pointer = [](const llvm::Value& value) { return value.getType()->isPointerTy(); };
  return function.hasFnAttribute(library_mark) && function.getInstructionCount() > worth_a_call &&
         !function.getReturnType()->isPointerTy() && llvm::none_of(function.args(), is_pointer) &&
         llvm::all_of(llvm::instructions(function), is_self_contained);
}

class Flattener {
 public:
  void visit(llvm::Function& function) {
    if (function.isDeclaration() || !begun_.insert(&function).second) return;
    if (!function.hasFnAttribute(library_mark)) keep_source_facts(function);
    for (llvm::Argument& parameter : function.args()) {
      if (parameter.hasNoAliasAttr())
        parameter.addAttr(llvm::Attribute::get(function.getContext(), restrict_mark));
      parameter.removeAttr(llvm::Attribute::NoAlias);
    }
    simplify(function);
    while (inline_calls(function)) simplify(function);
    if (is_library_mathematics(function)) {
      function.addFnAttr(arithmetic_mark);
    } else if (!recursive_.contains(&function)) {
      inlinable_.insert(&function);
    }
    finished_.insert(&function);
  }

  /// The addresses of functions that were dropped may be given to new ones.
  void forget_all_but(llvm::Module& module) {
    llvm::DenseSet<llvm::Function*> living;
    for (llvm::Function& function : module) living.insert(&function);
    for (auto* functions : {&begun_, &finished_, &recursive_, &inlinable_})
      llvm::set_intersect(*functions, living);
  }

 private:
  static void simplify(llvm::Function& function) {
    llvm::EliminateUnreachableBlocks(function);
    while (promote_variables(function)) {
    }
    fold_constants(function);
  }

  bool inline_calls(llvm::Function& function) {
    bool has_inlined = false;
    for (llvm::Instruction* instruction : instructions_of(function)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(instruction);
      if (call == nullptr) continue;
      auto* callee =
          llvm::dyn_cast<llvm::Function>(call->getCalledOperand()->stripPointerCastsAndAliases());
      if (callee == nullptr || callee->isDeclaration()) continue;
      call->setCalledOperand(callee);
      visit(*callee);
      if (!finished_.contains(callee)) recursive_.insert(callee);
      if (!inlinable_.contains(callee)) continue;
      llvm::InlineFunctionInfo unused;
      has_inlined |= llvm::InlineFunction(*call, unused).isSuccess();
    }
    return has_inlined;
  }

  llvm::DenseSet<llvm::Function*> begun_;
  llvm::DenseSet<llvm::Function*> finished_;
  llvm::DenseSet<llvm::Function*> recursive_;
  llvm::DenseSet<llvm::Function*> inlinable_;
};

void drop_unreachable(llvm::Module& module) {
  for (const char* list : {"llvm.used", "llvm.compiler.used"}) {
    if (llvm::GlobalVariable* kept = module.getNamedGlobal(list)) kept->eraseFromParent();
  }
  for (llvm::GlobalObject& object : module.global_objects()) object.setComdat(nullptr);
  for (llvm::GlobalValue& value : module.global_values()) {
    if (value.isDeclaration()) continue;
    const auto* function = llvm::dyn_cast<llvm::Function>(&value);
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value);
    const bool is_seen_by_host = function != nullptr
                                     ? is_kernel(*function)
                                     : variable != nullptr && variable->isExternallyInitialized();
    value.setLinkage(is_seen_by_host ? llvm::GlobalValue::ExternalLinkage
                                     : llvm::GlobalValue::InternalLinkage);
  }
  run_passes(module, "globaldce");
}

/// Where the source names the kernels that it wants, the others need no lowering.
void keep_named_kernels(llvm::Module& module) {
  bool has_names = false;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (!std::string_view(variable.getName()).starts_with(kernel_alias_prefix)) continue;
    auto* kernel = llvm::dyn_cast<llvm::Function>(variable.getInitializer()->stripPointerCasts());
    if (kernel == nullptr) continue;
    const llvm::StringRef earlier = kernel->getFnAttribute(aliases_mark).getValueAsString();
    kernel->addFnAttr(aliases_mark, (earlier + variable.getName()).str());
    variable.setExternallyInitialized(false);
    has_names = true;
  }
  for (llvm::Function& function : module) {
    if (has_names && is_kernel(function) && !function.hasFnAttribute(aliases_mark))
      function.setCallingConv(llvm::CallingConv::C);
  }
}

}  // namespace

void keep_wanted_code(llvm::Module& module) {
  keep_named_kernels(module);
  drop_unreachable(module);
}

void flatten(llvm::Module& module) {
  keep_wanted_code(module);
  Flattener flattener;
  for (llvm::Function& function : module) {
    if (is_kernel(function)) flattener.visit(function);
  }
  drop_unreachable(module);
  flattener.forget_all_but(module);
  // What is left besides is called through pointers.
  for (llvm::Function& function : module) flattener.visit(function);
  for (llvm::Function& function : module) {
    if (!function.hasFnAttribute(arithmetic_mark)) start_members_unset(function);
  }
  run_passes(module, "function(sroa)");
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    drop_unset_stores(function);
    fold_constants(function);
  }
  drop_unreachable(module);
}

}  // namespace lockstep::checker
