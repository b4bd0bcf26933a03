#include "checker/from_llvm/refusal.hpp"
#include "checker/from_llvm/step.hpp"

namespace lockstep::checker {
namespace {

struct WaveCall {
  WaveOperation operation;
  llvm::Value* value = nullptr;
  llvm::Value* operand = nullptr;
  llvm::Value* fallback = nullptr;  ///< for a lane that gets no value
  llvm::Value* mask = nullptr;
};

std::uint64_t constant_at(const llvm::CallInst& call, unsigned position) {
  return llvm::cast<llvm::ConstantInt>(call.getArgOperand(position))->getZExtValue();
}

/// The control, the masks of rows and of banks, and the bound control, as one number.
std::uint64_t dpp_controls(const llvm::CallInst& call, unsigned first) {
  const std::uint64_t control = constant_at(call, first);
  if (control > 0x16f || (control > 0x143 && control < 0x150))
    throw Refusal(call, "the checker does not model this DPP control");
  return control | constant_at(call, first + 1) << 16U | constant_at(call, first + 2) << 20U |
         constant_at(call, first + 3) << 24U;
}

/// The overlay's own functions, which take the mask first.
std::optional<WaveCall> as_masked_call(llvm::CallInst& call, std::string_view name) {
  const auto at = [&](unsigned position) { return call.getArgOperand(position); };
  if (name == "__lockstep_sync_wave")
    return WaveCall{WaveOperation::sync, nullptr, at(1), nullptr, at(0)};
  if (name == "__lockstep_vote") return WaveCall{WaveOperation::ballot, at(1), {}, {}, at(0)};
  if (name == "__lockstep_match") return WaveCall{WaveOperation::match, at(1), {}, {}, at(0)};
  if (name == "__lockstep_shuffle") return WaveCall{WaveOperation::pull, at(1), at(2), {}, at(0)};
  return std::nullopt;
}

std::optional<WaveCall> as_wave_call(llvm::IRBuilder<>& builder, llvm::CallInst& call) {
  std::string_view name = callee_name(call);
  const auto at = [&](unsigned position) { return call.getArgOperand(position); };
  const auto is = [&](std::string_view stem) { return name.starts_with(stem); };
  if (is("llvm.read_register")) return WaveCall{WaveOperation::ballot, builder.getTrue()};
  constexpr std::string_view prefix = "llvm.amdgcn.";
  if (!is(prefix)) return as_masked_call(call, name);
  name.remove_prefix(prefix.size());
  if (is("wave.barrier")) {
    return WaveCall{WaveOperation::sync, nullptr, builder.getInt32(orders_shared | orders_global)};
  }
  if (is("ballot")) return WaveCall{WaveOperation::ballot, at(0)};
  if (is("icmp") || is("fcmp")) {
    const auto predicate = static_cast<llvm::CmpInst::Predicate>(constant_at(call, 2));
    return WaveCall{WaveOperation::ballot, builder.CreateCmp(predicate, at(0), at(1))};
  }
  if (is("ds.bpermute")) return WaveCall{WaveOperation::pull, at(1), builder.CreateLShr(at(0), 2)};
  if (is("ds.permute")) return WaveCall{WaveOperation::push, at(1), builder.CreateLShr(at(0), 2)};
  if (is("ds.swizzle")) {
    if (constant_at(call, 1) >= 0xc000)
      throw Refusal(call, "the checker does not model this swizzle");
    return WaveCall{WaveOperation::swizzle, at(0), at(1)};
  }
  if (is("readlane")) return WaveCall{WaveOperation::pull, at(0), at(1)};
  if (is("readfirstlane")) return WaveCall{WaveOperation::first_lane, at(0)};
  if (is("update.dpp"))
    return WaveCall{WaveOperation::dpp, at(1), builder.getInt64(dpp_controls(call, 2)), at(0)};
  if (is("mov.dpp."))
    return WaveCall{WaveOperation::dpp, at(0), builder.getInt64(dpp_controls(call, 1))};
  if (is("permlane16") || is("permlanex16")) {
    llvm::Value* choices =
        builder.CreateOr(to_bits(builder, at(2)), builder.CreateShl(to_bits(builder, at(3)), 32));
    llvm::Value* fallback = constant_at(call, 5) != 0 ? nullptr : at(0);
    return WaveCall{is("permlane16") ? WaveOperation::own_row : WaveOperation::other_row, at(1),
                    choices, fallback};
  }
  return std::nullopt;
}

/// How far the wanted part of the mask of active lanes is shifted.
unsigned shift_of_register(const llvm::CallInst& call) {
  const auto* node = llvm::cast<llvm::MetadataAsValue>(call.getArgOperand(0))->getMetadata();
  const llvm::StringRef name =
      llvm::cast<llvm::MDString>(llvm::cast<llvm::MDNode>(node)->getOperand(0))->getString();
  if (name == "exec" || name == "exec_lo") return 0;
  if (name == "exec_hi") return 32;
  throw Refusal(call, "the checker does not model the register " + name.str());
}

void lower_wave_call(Step& step, llvm::CallInst& call, const WaveCall& wave) {
  Emitter& emitter = step.emitter;
  Site site = {.operation = static_cast<std::uint8_t>(wave.operation)};
  if (wave.mask != nullptr) site.flags |= Site::has_mask;
  if (is_marked(call, library_mark)) site.flags |= Site::in_library;
  if (wave.mask != nullptr) step.taints.require_good(wave.mask, Use::argument);
  // A bad value travels to the lane that reads it. A bad choice of lane spoils only the chooser's.
  llvm::Value* sent = nullptr;
  llvm::Value* kept = nullptr;
  for (const llvm::Value* argument : call.args()) {
    if (!step.taints.may_be_tainted(argument) || argument == wave.fallback) continue;
    llvm::Value*& taint =
        argument == wave.value || wave.operation == WaveOperation::ballot ? sent : kept;
    taint = step.taints.merge(taint, step.taints.any_of(argument));
  }
  if (sent == nullptr && wave.value != nullptr) sent = step.taints.any_of(wave.value);
  const auto or_zero = [&](llvm::Value* value) {
    return value == nullptr || llvm::isa<llvm::UndefValue>(value) ? emitter.number(0) : value;
  };
  llvm::Value* bits =
      emitter.call(Hook::wave, site,
                   {or_zero(wave.value), step.taints.or_zero(sent), or_zero(wave.operand),
                    or_zero(wave.mask != nullptr ? wave.mask : wave.fallback)});
  if (call.getType()->isVoidTy()) return step.replace(call);
  step.taints.set(&call, {step.taints.merge(step.returned_taint(call), kept)});
  if (callee_name(call).starts_with("llvm.read_register"))
    bits = emitter.builder.CreateLShr(bits, shift_of_register(call));
  step.replace(call, from_bits(emitter.builder, bits, call.getType()));
}

}  // namespace

bool lower_collective(Step& step, llvm::CallInst& call) {
  Emitter& emitter = step.emitter;
  const std::string_view name = callee_name(call);
  if (const auto wave = as_wave_call(emitter.builder, call)) {
    lower_wave_call(step, call, *wave);
    return true;
  }
  if (name == "llvm.amdgcn.s.barrier") {
    emitter.call(Hook::barrier, Site{}, emitter.number(orders_shared | orders_global));
  } else if (name == "__lockstep_barrier") {
    emitter.call(Hook::barrier, Site{}, call.getArgOperand(0));
  } else if (name == "__lockstep_fence") {
    emitter.tables.note_release(*call.getFunction());
    emitter.call(Hook::fence, Site{},
                 {call.getArgOperand(0), call.getArgOperand(1), call.getArgOperand(2)});
  } else {
    return false;
  }
  step.replace(call);
  return true;
}

}  // namespace lockstep::checker
