#include "checker/from_llvm/arithmetic.hpp"

#include <llvm/IR/InlineAsm.h>

#include "checker/from_llvm/hook_calls.hpp"

namespace lockstep::checker {
namespace {

/// By the intrinsic's name between "llvm.amdgcn." and its types.
constexpr std::pair<std::string_view, Arithmetic> arithmetic_names[] = {
    {"rcp", Arithmetic::reciprocal},
    {"rsq", Arithmetic::reciprocal_root},
    {"sqrt", Arithmetic::root},
    {"exp2", Arithmetic::exp2},
    {"log", Arithmetic::log2},
    {"sin", Arithmetic::sine_of_turns},
    {"cos", Arithmetic::cosine_of_turns},
    {"fract", Arithmetic::fraction},
    {"frexp.mant", Arithmetic::mantissa},
    {"frexp.exp", Arithmetic::exponent},
    {"ldexp", Arithmetic::scale},
    {"class", Arithmetic::is_of_class},
    {"fmed3", Arithmetic::median},
    {"trig.preop", Arithmetic::two_over_pi},
    {"cvt.pkrtz", Arithmetic::pack_halves},
    {"sbfe", Arithmetic::signed_field},
    {"ubfe", Arithmetic::unsigned_field},
    {"alignbyte", Arithmetic::align_bytes},
    {"perm", Arithmetic::permute_bytes},
    {"mul.i24", Arithmetic::signed_product24},
    {"mul.u24", Arithmetic::unsigned_product24},
    {"sad.u8", Arithmetic::byte_differences},
    {"lerp", Arithmetic::byte_average},
    {"sdot4", Arithmetic::signed_dot4},
    {"udot4", Arithmetic::unsigned_dot4}};

constexpr std::string_view hint_names[] = {
    "llvm.assume",           "llvm.experimental.noalias", "llvm.prefetch",
    "llvm.amdgcn.s.waitcnt", "llvm.amdgcn.sched.",        "llvm.amdgcn.s.setprio",
    "llvm.amdgcn.s.nop",     "llvm.lifetime.end",         "llvm.invariant."};

std::optional<Arithmetic> arithmetic_of(const llvm::CallInst& call) {
  constexpr std::string_view prefix = "llvm.amdgcn.";
  std::string_view name = callee_name(call);
  if (!name.starts_with(prefix)) return std::nullopt;
  name.remove_prefix(prefix.size());
  // The dot products are modelled without their clamp.
  const auto* clamps =
      call.arg_size() == 4 ? llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(3)) : nullptr;
  if (clamps != nullptr && !clamps->isZero()) return std::nullopt;
  for (const auto& [stem, operation] : arithmetic_names) {
    if (!name.starts_with(stem)) continue;
    const std::string_view types = name.substr(stem.size());
    if (types.empty() || types.starts_with(".f") || types.starts_with(".i")) return operation;
  }
  return std::nullopt;
}

/// The first 1,280 bits of 2/pi, one a byte, by Machin's formula.
llvm::Constant* bits_of_two_over_pi(llvm::Module& module) {
  constexpr const char* name = "lockstep_two_over_pi";
  if (llvm::GlobalVariable* made = module.getNamedGlobal(name)) return made;
  constexpr unsigned kept = 1280;
  constexpr unsigned fraction = kept + 64;
  const auto power_of_two = [](unsigned power) {
    return llvm::APInt::getOneBitSet(2 * fraction + 64, power);
  };
  const auto arc_cotangent = [&](std::uint64_t x) {
    llvm::APInt term = power_of_two(fraction).udiv(x);
    llvm::APInt sum = term;
    for (std::uint64_t odd = 3; !term.isZero(); odd += 2) {
      term = term.udiv(x * x);
      sum = odd % 4 == 3 ? sum - term.udiv(odd) : sum + term.udiv(odd);
    }
    return sum;
  };
  const llvm::APInt pi = arc_cotangent(5) * 16 - arc_cotangent(239) * 4;
  const llvm::APInt ratio = power_of_two(2 * fraction + 1).udiv(pi);
  std::vector<std::uint8_t> bits(kept);
  for (unsigned at = 0; at < kept; ++at) bits[at] = ratio[fraction - 1 - at] ? 1 : 0;
  llvm::Constant* table = llvm::ConstantDataArray::get(module.getContext(), bits);
  return new llvm::GlobalVariable(module, table->getType(), true,
                                  llvm::GlobalValue::InternalLinkage, table, name);
}

llvm::Value* compute(llvm::IRBuilder<>& builder, llvm::CallInst& call, Arithmetic operation) {
  const std::uint64_t bytes = call.getArgOperand(0)->getType()->getPrimitiveSizeInBits() / 8;
  std::vector<llvm::Value*> arguments = {builder.getInt64(static_cast<std::uint64_t>(operation)),
                                         builder.getInt64(bytes)};
  for (llvm::Value* operand : call.args()) arguments.push_back(to_bits(builder, operand));
  if (operation == Arithmetic::two_over_pi)
    arguments.push_back(to_bits(builder, bits_of_two_over_pi(*call.getModule())));
  arguments.resize(5, builder.getInt64(0));
  llvm::CallInst* result = call_hook(builder, Hook::compute, arguments);
  mark(*result, arithmetic_mark);
  return from_bits(builder, result, call.getType());
}

/// Assembly with no instruction, which only keeps a compiler from moving code.
bool is_empty_assembly(const llvm::CallInst& call) {
  const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
  if (assembly == nullptr) return false;
  const llvm::StringRef text = llvm::StringRef(assembly->getAsmString()).trim();
  const bool passes_through =
      call.getType()->isVoidTy() ||
      (call.arg_size() == 1 && call.getArgOperand(0)->getType() == call.getType());
  return passes_through && (text.empty() || (text.front() == ';' && !text.contains('\n')));
}

/// Null if the call stays.
llvm::Value* replacement_for(llvm::IRBuilder<>& builder, llvm::CallInst& call) {
  if (const auto operation = arithmetic_of(call)) return compute(builder, call, *operation);
  const std::string_view name = callee_name(call);
  if (name.starts_with("llvm.canonicalize") || name.starts_with("llvm.expect") ||
      is_empty_assembly(call)) {
    return call.getArgOperand(0);
  }
  if (name.starts_with("llvm.is.constant")) return builder.getFalse();
  return nullptr;
}

bool is_hint(const llvm::CallInst& call) {
  const std::string_view name = callee_name(call);
  return call.use_empty() &&
         (is_empty_assembly(call) ||
          llvm::any_of(hint_names, [&](std::string_view hint) { return name.starts_with(hint); }));
}

}  // namespace

void lower_arithmetic(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    llvm::IRBuilder<> builder(instruction);
    llvm::Value* value = nullptr;
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(instruction)) {
      if (is_hint(*call)) {
        call->eraseFromParent();
        continue;
      }
      value = replacement_for(builder, *call);
    } else if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) {
      // GPUs saturate.
      llvm::Value* from = instruction->getOperand(0);
      value = builder.CreateIntrinsic(llvm::isa<llvm::FPToSIInst>(instruction)
                                          ? llvm::Intrinsic::fptosi_sat
                                          : llvm::Intrinsic::fptoui_sat,
                                      {instruction->getType(), from->getType()}, {from});
    }
    if (value == nullptr) continue;
    instruction->replaceAllUsesWith(value);
    instruction->eraseFromParent();
  }
}

}  // namespace lockstep::checker
