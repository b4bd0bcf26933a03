#include <llvm/IR/IntrinsicInst.h>

#include "checker/from_llvm/refusal.hpp"
#include "checker/from_llvm/step.hpp"
#include "checker/from_llvm/waits.hpp"

namespace lockstep::checker {
namespace {

constexpr std::pair<std::string_view, Atomic> atomic_names[] = {
    {"xchg", Atomic::exchange},
    {"add", Atomic::add},
    {"sub", Atomic::subtract},
    {"and", Atomic::bit_and},
    {"nand", Atomic::bit_nand},
    {"or", Atomic::bit_or},
    {"xor", Atomic::bit_xor},
    {"min", Atomic::signed_min},
    {"max", Atomic::signed_max},
    {"umin", Atomic::unsigned_min},
    {"umax", Atomic::unsigned_max},
    {"fadd", Atomic::float_add},
    {"fsub", Atomic::float_subtract},
    {"fmin", Atomic::float_min},
    {"fmax", Atomic::float_max},
    {"uinc_wrap", Atomic::wrapping_increment},
    {"udec_wrap", Atomic::wrapping_decrement}};

/// Older LLVMs have intrinsics for these. They are relaxed, and reach the whole device.
constexpr std::pair<std::string_view, Atomic> atomic_intrinsics[] = {
    {"llvm.amdgcn.atomic.inc", Atomic::wrapping_increment},
    {"llvm.amdgcn.atomic.dec", Atomic::wrapping_decrement},
    {"llvm.amdgcn.global.atomic.fadd", Atomic::float_add},
    {"llvm.amdgcn.flat.atomic.fadd", Atomic::float_add},
    {"llvm.amdgcn.flat.atomic.fmin", Atomic::float_min},
    {"llvm.amdgcn.flat.atomic.fmax", Atomic::float_max},
    {"llvm.amdgcn.ds.fadd", Atomic::float_add}};

Scope scope_of(const llvm::Instruction& instruction, llvm::SyncScope::ID id) {
  llvm::SmallVector<llvm::StringRef, 16> names;
  instruction.getContext().getSyncScopeNames(names);
  const std::string_view name = names[id];
  if (name.starts_with("workgroup")) return Scope::group;
  return name.starts_with("wavefront") || name.starts_with("singlethread") ? Scope::wave
                                                                           : Scope::device;
}

std::uint16_t flags_of(llvm::AtomicOrdering ordering) {
  return (llvm::isAcquireOrStronger(ordering) ? Site::acquires : 0) |
         (llvm::isReleaseOrStronger(ordering) ? Site::releases : 0);
}

std::uint8_t checked_alignment(llvm::MaybeAlign alignment, std::uint64_t offset = 0) {
  constexpr std::uint64_t widest_access = 16;
  return static_cast<std::uint8_t>(
      std::min(llvm::commonAlignment(alignment.valueOrOne(), offset).value(), widest_access));
}

/// OpenCL's local and private pointers have 32 bits on the GPU, and 64 here.
bool holds_narrow_pointer(llvm::Type* type) {
  if (!type->isPointerTy()) return llvm::any_of(type->subtypes(), holds_narrow_pointer);
  return type->getPointerAddressSpace() == shared_space ||
         type->getPointerAddressSpace() == private_space;
}

/// Such as the result of `std::max`. Each address that it may be is a good one.
bool is_chosen_address(const llvm::Value* pointer) {
  return llvm::isa<llvm::PHINode, llvm::SelectInst>(pointer->stripInBoundsConstantOffsets());
}

class AccessLowering {
 public:
  AccessLowering(Step& step, llvm::Instruction& instruction)
      : step_(step),
        emitter_(step.emitter),
        builder_(emitter_.builder),
        instruction_(instruction) {}

  void load(llvm::LoadInst& load) {
    llvm::Value* pointer = load.getPointerOperand();
    llvm::Value* choice = taint_of_source(pointer);
    Site site = site_for(pointer, emitter_.layout.getTypeStoreSize(load.getType()));
    const bool is_own = memory_of(pointer) == Memory::own;
    if (load.isVolatile() && !is_own) {
      site.flags = Site::is_volatile | (is_awaited(load, emitter_.loops) ? Site::is_awaited : 0);
    }
    if (!is_own && seeds_swap(load, emitter_.loops)) site.flags |= Site::seeds_swap;
    llvm::Value* whole = llvm::UndefValue::get(load.getType());
    Taints::Leaves taints;
    for (const Leaf& leaf : leaves(load.getType())) {
      llvm::Value* part = nullptr;
      if (is_own) {
        part = builder_.CreateAlignedLoad(leaf.type, moved(pointer, leaf.offset), llvm::Align(1));
        taints.push_back(builder_.CreateZExt(
            builder_.CreateLoad(builder_.getInt8Ty(), moved(pointer, leaf.offset + stack_bytes)),
            builder_.getInt32Ty()));
      } else {
        part = from_bits(builder_,
                         emitter_.call(Hook::load, for_leaf(site, leaf, load.getAlign()),
                                       moved(pointer, leaf.offset)),
                         leaf.type);
        taints.push_back(step_.returned_taint(load));
      }
      taints.back() = step_.taints.merge(taints.back(), choice);
      whole = with_leaf(whole, leaf, part);
    }
    step_.taints.set(&load, taints);
    step_.replace(load, whole);
  }

  void store(llvm::StoreInst& store) {
    llvm::Value* pointer = store.getPointerOperand();
    llvm::Value* whole = store.getValueOperand();
    step_.taints.require_good(pointer, Use::address);
    Site site = written(pointer, emitter_.layout.getTypeStoreSize(whole->getType()));
    if (store.isVolatile()) site.flags = Site::is_volatile;
    llvm::Value* control = step_.taints.of_control(store.getParent());
    const Taints::Leaves taints = step_.taints.of(whole);
    size_t index = 0;
    for (const Leaf& leaf : leaves(whole->getType())) {
      llvm::Value* taint = step_.taints.or_zero(step_.taints.merge(taints[index++], control));
      llvm::Value* part = leaf_of(whole, leaf);
      const Site own = for_leaf(site, leaf, store.getAlign());
      if (memory_of(pointer) != Memory::own) {
        emitter_.call(Hook::store, own, {moved(pointer, leaf.offset), part, taint});
        continue;
      }
      builder_.CreateAlignedStore(part, moved(pointer, leaf.offset), llvm::Align(1));
      llvm::Value* in_each_byte =
          builder_.CreateMul(to_bits(builder_, taint), emitter_.number(0x0101010101010101));
      builder_.CreateAlignedStore(
          builder_.CreateTrunc(in_each_byte, builder_.getIntNTy(8U * own.bytes)),
          moved(pointer, leaf.offset + stack_bytes), llvm::Align(1));
    }
    step_.replace(store);
  }

  /// `operands` are the new value and the expected one, where there are such.
  void atomic(Atomic operation, llvm::Value* pointer, llvm::Type* type,
              llvm::ArrayRef<llvm::Value*> operands, llvm::AtomicOrdering ordering,
              llvm::SyncScope::ID scope) {
    const std::uint64_t bytes = emitter_.layout.getTypeStoreSize(type);
    if (type->isVectorTy() || bytes > 8 || type->isBFloatTy())
      throw Refusal(instruction_, "the checker does not model atomics of this type");
    step_.taints.require_good(pointer, Use::address);
    Site site = operation == Atomic::load ? site_for(pointer, bytes) : written(pointer, bytes);
    site.bytes = site.alignment = static_cast<std::uint8_t>(bytes);
    site.operation = static_cast<std::uint8_t>(operation);
    site.scope = scope_of(instruction_, scope);
    site.flags = Site::is_atomic | flags_of(ordering);
    if (!instruction_.use_empty()) site.flags |= Site::has_result;
    if (is_awaited(instruction_, emitter_.loops)) site.flags |= Site::is_awaited;
    if (site.has(Site::releases)) emitter_.tables.note_release(*instruction_.getFunction());
    std::array<llvm::Value*, 3> arguments = {pointer, emitter_.number(0), emitter_.number(0)};
    llvm::copy(operands, arguments.begin() + 1);
    for (const llvm::Value* operand : operands) step_.taints.require_good(operand, Use::argument);
    llvm::Value* old = from_bits(builder_, emitter_.call(Hook::atomic, site, arguments), type);
    if (instruction_.getType()->isVoidTy()) return step_.replace(instruction_);
    Taints::Leaves taints = step_.taints.of(&instruction_);
    std::fill(taints.begin(), taints.end(), step_.returned_taint(instruction_));
    step_.taints.set(&instruction_, taints);
    if (operation != Atomic::compare_exchange) return step_.replace(instruction_, old);
    llvm::Value* pair =
        builder_.CreateInsertValue(llvm::UndefValue::get(instruction_.getType()), old, 0);
    step_.replace(instruction_,
                  builder_.CreateInsertValue(pair, builder_.CreateICmpEQ(old, operands[1]), 1));
  }

  void fence(llvm::FenceInst& fence) {
    const Scope scope = scope_of(fence, fence.getSyncScopeID());
    const auto is_barrier = [](const llvm::Instruction* neighbour) {
      return neighbour != nullptr && callee_name(*neighbour) == "llvm.amdgcn.s.barrier";
    };
    step_.replace(fence);
    // These are part of __syncthreads, and the barrier orders at least as much.
    if (scope != Scope::device &&
        (is_barrier(fence.getNextNode()) || is_barrier(fence.getPrevNode())))
      return;
    emitter_.tables.note_release(*fence.getFunction());
    emitter_.call(Hook::fence, Site{},
                  {emitter_.number(orders_shared | orders_global),
                   emitter_.number(flags_of(fence.getOrdering())),
                   emitter_.number(static_cast<std::uint64_t>(scope))});
  }

  void copy_or_fill(llvm::MemIntrinsic& block) {
    llvm::Value* length = to_bits(builder_, block.getLength());
    step_.taints.require_good(block.getLength(), Use::address);
    step_.taints.require_good(block.getRawDest(), Use::address);
    Site to = site_for(block.getRawDest(), length);
    emitter_.tables.note_write(*block.getFunction(), block.getRawDest());
    to.alignment = checked_alignment(block.getDestAlign());
    refuse_narrow_pointers(block.getRawDest());
    if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&block)) {
      refuse_narrow_pointers(copy->getRawSource());
      llvm::Value* taint = step_.taints.or_zero(step_.taints.merge(
          taint_of_source(copy->getRawSource()), step_.taints.of_control(block.getParent())));
      Site from = site_for(copy->getRawSource(), length);
      from.alignment = checked_alignment(copy->getSourceAlign());
      const std::uint32_t site = emitter_.add_site(to);
      emitter_.add_site(from);
      emitter_.call(Hook::copy, site, {block.getRawDest(), copy->getRawSource(), length, taint});
    } else {
      step_.taints.require_good(block.getArgOperand(1), Use::argument);
      emitter_.call(Hook::fill, to, {block.getRawDest(), block.getArgOperand(1), length});
    }
    step_.replace(block);
  }

  /// Marks a private variable as never set.
  void begin_life(llvm::AllocaInst& variable) {
    constexpr std::uint8_t poison = 0x6b;
    const std::uint64_t bytes = size_of(variable, emitter_.layout);
    llvm::Value* start = from_bits(builder_, to_bits(builder_, &variable),
                                   llvm::PointerType::get(variable.getContext(), 0));
    builder_.CreateMemSet(start, builder_.getInt8(poison), bytes, llvm::Align(1));
    builder_.CreateMemSet(moved(start, stack_bytes), builder_.getInt8(unset_private), bytes,
                          llvm::Align(1));
  }

 private:
  void refuse_narrow_pointers(const llvm::Value* pointer) const {
    const auto* variable = llvm::dyn_cast_or_null<llvm::AllocaInst>(sole_object(pointer));
    if (variable == nullptr || !holds_narrow_pointer(variable->getAllocatedType())) return;
    throw Refusal(instruction_,
                  "the checker does not model copying a struct of local or private pointers");
  }

  std::vector<Leaf> leaves(llvm::Type* type) const {
    std::vector<Leaf> all = leaves_of(type, emitter_.layout);
    for (const Leaf& leaf : all) {
      if (emitter_.layout.getTypeStoreSize(leaf.type) > 8)
        throw Refusal(instruction_, "the checker does not model 128-bit numbers in memory");
    }
    return all;
  }

  /// A bad choice between addresses spoils only what is read. Any other bad address is a finding.
  llvm::Value* taint_of_source(const llvm::Value* pointer) {
    if (is_chosen_address(pointer)) return step_.taints.any_of(pointer);
    step_.taints.require_good(pointer, Use::address);
    return nullptr;
  }

  Site site_for(llvm::Value* pointer, std::uint64_t bytes) {
    return site_for(pointer, emitter_.number(bytes));
  }

  /// Also checks what only the compiler knows of the address.
  Site site_for(llvm::Value* pointer, llvm::Value* bytes) {
    step_.origins.check(pointer, bytes);
    return {.object = emitter_.tables.object_of(pointer)};
  }

  Site written(llvm::Value* pointer, std::uint64_t bytes) {
    emitter_.tables.note_write(*instruction_.getFunction(), pointer);
    return site_for(pointer, bytes);
  }

  [[nodiscard]] Site for_leaf(Site site, const Leaf& leaf, llvm::Align alignment) const {
    site.bytes = static_cast<std::uint8_t>(emitter_.layout.getTypeStoreSize(leaf.type));
    site.alignment = checked_alignment(alignment, leaf.offset);
    return site;
  }

  llvm::Value* moved(llvm::Value* pointer, std::uint64_t bytes) {
    return bytes == 0 ? pointer : builder_.CreateConstGEP1_64(builder_.getInt8Ty(), pointer, bytes);
  }

  llvm::Value* leaf_of(llvm::Value* whole, const Leaf& leaf) {
    if (!leaf.path.empty()) whole = builder_.CreateExtractValue(whole, leaf.path);
    if (leaf.element < 0) return whole;
    return builder_.CreateExtractElement(whole, static_cast<std::uint64_t>(leaf.element));
  }

  llvm::Value* with_leaf(llvm::Value* whole, const Leaf& leaf, llvm::Value* part) {
    if (leaf.element >= 0) {
      part = builder_.CreateInsertElement(leaf_of(whole, {leaf.type, 0, leaf.path}), part,
                                          static_cast<std::uint64_t>(leaf.element));
    }
    return leaf.path.empty() ? part : builder_.CreateInsertValue(whole, part, leaf.path);
  }

  Step& step_;
  Emitter& emitter_;
  llvm::IRBuilder<>& builder_;
  llvm::Instruction& instruction_;
};

bool reads_dispatch(const llvm::LoadInst& load) {
  const llvm::Value* object = sole_object(load.getPointerOperand());
  return object != nullptr && (callee_name(*object) == "llvm.amdgcn.dispatch.ptr" ||
                               callee_name(*object) == "llvm.amdgcn.implicitarg.ptr");
}

bool lower_atomic(AccessLowering& lowering, llvm::Instruction& instruction) {
  if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    const std::string_view name = llvm::AtomicRMWInst::getOperationName(update->getOperation());
    const auto* known = llvm::find_if(atomic_names, [&](auto& one) { return one.first == name; });
    if (known == std::end(atomic_names))
      throw Refusal(instruction, "the checker does not model the atomic " + std::string(name));
    lowering.atomic(known->second, update->getPointerOperand(), update->getType(),
                    update->getValOperand(), update->getOrdering(), update->getSyncScopeID());
  } else if (auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
    lowering.atomic(Atomic::compare_exchange, swap->getPointerOperand(),
                    swap->getNewValOperand()->getType(),
                    {swap->getNewValOperand(), swap->getCompareOperand()},
                    swap->getSuccessOrdering(), swap->getSyncScopeID());
  } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    lowering.atomic(Atomic::load, load->getPointerOperand(), load->getType(), {},
                    load->getOrdering(), load->getSyncScopeID());
  } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    lowering.atomic(Atomic::store, store->getPointerOperand(), store->getValueOperand()->getType(),
                    store->getValueOperand(), store->getOrdering(), store->getSyncScopeID());
  } else {
    lowering.fence(llvm::cast<llvm::FenceInst>(instruction));
  }
  return true;
}

}  // namespace

bool lower_access(Step& step, llvm::Instruction& instruction) {
  AccessLowering lowering(step, instruction);
  if (instruction.isAtomic()) return lower_atomic(lowering, instruction);
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    if (!is_marked(*load, unwatched_mark) && !reads_dispatch(*load)) lowering.load(*load);
  } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    lowering.store(*store);
  } else if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    lowering.copy_or_fill(*block);
  } else if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    step.emitter.builder.SetInsertPoint(variable->getNextNode());
    lowering.begin_life(*variable);
  } else if (instruction.isLifetimeStartOrEnd()) {
    auto* reborn = llvm::dyn_cast<llvm::AllocaInst>(instruction.getOperand(1));
    if (reborn != nullptr) lowering.begin_life(*reborn);
    step.replace(instruction);
  } else {
    const std::string_view name = callee_name(instruction);
    const auto* known =
        llvm::find_if(atomic_intrinsics, [&](auto& one) { return name.starts_with(one.first); });
    if (known == std::end(atomic_intrinsics)) return false;
    lowering.atomic(known->second, instruction.getOperand(0), instruction.getOperand(1)->getType(),
                    instruction.getOperand(1), llvm::AtomicOrdering::Monotonic,
                    llvm::SyncScope::System);
  }
  return true;
}

}  // namespace lockstep::checker
