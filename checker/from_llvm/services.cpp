#include "checker/from_llvm/step.hpp"

namespace lockstep::checker {
namespace {

/// The count of the mask's bits below the caller's lane, in the half that starts at `first_lane`.
llvm::Value* count_lower_lanes(Emitter& emitter, llvm::CallInst& call, unsigned first_lane) {
  llvm::IRBuilder<>& builder = emitter.builder;
  llvm::Value* lane =
      to_bits(builder, emitter.read_lane(offsetof(Lane, lane), builder.getInt32Ty()));
  llvm::Value* count = nullptr;
  const auto* mask = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(0));
  if (mask != nullptr && mask->isMinusOne()) {
    // The usual way to ask for the lane's number.
    llvm::Value* half = emitter.number(32);
    llvm::Value* low = builder.CreateSelect(builder.CreateICmpULT(lane, half), lane, half);
    count = first_lane == 0 ? low : builder.CreateSub(lane, low);
  } else {
    llvm::Value* below =
        builder.CreateSub(builder.CreateShl(emitter.number(1), lane), emitter.number(1));
    llvm::Value* lanes = builder.CreateShl(to_bits(builder, call.getArgOperand(0)), first_lane);
    count = builder.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, builder.CreateAnd(lanes, below));
  }
  return builder.CreateAdd(builder.CreateTrunc(count, call.getType()), call.getArgOperand(1));
}

/// Null unless the call asks where the work-item or an address is.
llvm::Value* position_for(Step& step, llvm::CallInst& call, std::string_view name) {
  Emitter& emitter = step.emitter;
  llvm::IRBuilder<>& builder = emitter.builder;
  const auto coordinate = [&](size_t first) {
    return emitter.read_lane(first + 4 * static_cast<size_t>(name.back() - 'x'), call.getType());
  };
  const auto dispatch = [&] { return emitter.read_lane(offsetof(Lane, dispatch), call.getType()); };
  if (name.starts_with("llvm.amdgcn.workitem.id.")) return coordinate(offsetof(Lane, item_id));
  if (name.starts_with("llvm.amdgcn.workgroup.id.")) return coordinate(offsetof(Lane, group_id));
  if (name == "llvm.amdgcn.dispatch.ptr") return dispatch();
  if (name == "llvm.amdgcn.implicitarg.ptr") {
    return builder.CreateConstGEP1_64(builder.getInt8Ty(), dispatch(),
                                      offsetof(Dispatch, hidden_arguments));
  }
  if (name == "llvm.amdgcn.wavefrontsize") return builder.getInt32(step.wave_width);
  if (name == "llvm.amdgcn.mbcnt.lo") return count_lower_lanes(emitter, call, 0);
  if (name == "llvm.amdgcn.mbcnt.hi") return count_lower_lanes(emitter, call, 32);
  if (name == "llvm.amdgcn.is.shared") {
    return builder.CreateICmpUGE(to_bits(builder, call.getArgOperand(0)),
                                 emitter.number(first_shared_address));
  }
  if (name == "llvm.amdgcn.is.private") {
    llvm::Value* stack = emitter.read_lane(offsetof(Lane, stack_begin), builder.getInt64Ty());
    return builder.CreateICmpULT(builder.CreateSub(to_bits(builder, call.getArgOperand(0)), stack),
                                 emitter.number(stack_bytes));
  }
  if (name == "llvm.amdgcn.s.memtime" || name == "llvm.amdgcn.s.memrealtime" ||
      name == "llvm.readcyclecounter") {
    return emitter.call(Hook::clock, Site{});
  }
  return nullptr;
}

void print_value(Step& step, llvm::Value* value) {
  step.taints.require_good(value, Use::argument);
  llvm::IRBuilder<>& builder = step.emitter.builder;
  for (const Leaf& leaf : leaves_of(value->getType(), step.emitter.layout)) {
    llvm::Value* part = value;
    if (leaf.element >= 0)
      part = builder.CreateExtractElement(value, static_cast<std::uint64_t>(leaf.element));
    if (leaf.type->isFloatingPointTy()) part = builder.CreateFPExt(part, builder.getDoubleTy());
    step.emitter.call(Hook::print_value, Site{}, part);
  }
}

/// OpenCL's `printf` stays one call. Clang spreads HIP's over calls of AMD's library.
bool lower_printing(Step& step, llvm::CallInst& call, std::string_view name) {
  Emitter& emitter = step.emitter;
  if (name == "printf") {
    emitter.call(Hook::print_begin, Site{});
    for (llvm::Value* argument : call.args()) print_value(step, argument);
    emitter.call(Hook::print_end, Site{});
    return true;
  }
  if (!name.starts_with("__ockl_printf_") && !name.starts_with("__ockl_fprintf_")) return false;
  if (name.ends_with("_begin")) {
    emitter.call(Hook::print_begin, Site{});
    return true;
  }
  const auto number_at = [&](unsigned position) {
    return llvm::cast<llvm::ConstantInt>(call.getArgOperand(position))->getZExtValue();
  };
  if (name.ends_with("_append_args")) {
    for (unsigned index = 0; index < number_at(1); ++index)
      print_value(step, call.getArgOperand(2 + index));
  } else {
    print_value(step, call.getArgOperand(1));
  }
  if (number_at(call.arg_size() - 1) != 0) emitter.call(Hook::print_end, Site{});
  return true;
}

}  // namespace

bool lower_service(Step& step, llvm::CallInst& call) {
  const std::string_view name = callee_name(call);
  llvm::Value* result = position_for(step, call, name);
  if (result != nullptr) {
    step.replace(call, result);
    return true;
  }
  if (name == "__lockstep_index") {
    step.taints.require_good(call.getArgOperand(0), Use::address);
    step.emitter.call(Hook::index, Site{}, {call.getArgOperand(0), call.getArgOperand(1)});
  } else if (name == "llvm.amdgcn.s.sleep") {
    step.emitter.call(Hook::pause, Site{});
  } else if (name == "llvm.trap" || name == "llvm.debugtrap") {
    step.emitter.call(Hook::trap, Site{});
  } else if (!lower_printing(step, call, name)) {
    return false;
  }
  step.replace(call,
               call.getType()->isVoidTy() ? nullptr : llvm::Constant::getNullValue(call.getType()));
  return true;
}

}  // namespace lockstep::checker
