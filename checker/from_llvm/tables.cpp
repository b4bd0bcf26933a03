#include "checker/from_llvm/tables.hpp"

#include <llvm/Demangle/Demangle.h>

#include "checker/from_llvm/refusal.hpp"
#include "checker/program/vendors_files.hpp"

namespace lockstep::checker {
namespace {

/// "space::sum<int, 64>" for a mangled kernel.
std::string source_name(const std::string& symbol) {
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction()) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> name(
      demangler.getFunctionName(nullptr, nullptr), std::free);
  return name.get();
}

std::string variable_name(const llvm::GlobalVariable& variable) {
  std::string name = llvm::demangle(variable.getName().str());
  name = name.substr(0, name.find(" (."));
  return name.substr(name.find_last_of(":.") + 1);
}

bool is_used_by(const llvm::Value& value, const llvm::Function& kernel) {
  return llvm::any_of(value.users(), [&](const llvm::User* user) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
    if (instruction == nullptr)
      return llvm::isa<llvm::GlobalValue>(user) || is_used_by(*user, kernel);
    return instruction->getFunction() == &kernel || !is_kernel(*instruction->getFunction());
  });
}

Parameter describe(const llvm::Argument& parameter, const llvm::DataLayout& layout) {
  const auto size_of = [&](llvm::Type* type) {
    return static_cast<std::uint32_t>(layout.getTypeAllocSize(type));
  };
  llvm::Type* type = parameter.getType();
  if (llvm::Type* contents = parameter.getPointeeInMemoryValueType())
    return {size_of(contents), Parameter::Kind::structure};
  if (!type->isPointerTy()) return {size_of(type), Parameter::Kind::value};
  return {size_of(type), type->getPointerAddressSpace() == shared_space ? Parameter::Kind::local
                                                                        : Parameter::Kind::pointer};
}

/// `void entry(void** arguments)`, where each points to a parameter's bytes.
llvm::Function* add_entry_point(llvm::Function& kernel) {
  llvm::LLVMContext& context = kernel.getContext();
  llvm::Type* pointer = llvm::PointerType::get(context, 0);
  auto* entry = llvm::Function::Create(
      llvm::FunctionType::get(llvm::Type::getVoidTy(context), pointer, false),
      llvm::GlobalValue::InternalLinkage, "entry", kernel.getParent());
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(context, "", entry));
  std::vector<llvm::Value*> arguments;
  for (const llvm::Argument& parameter : kernel.args()) {
    llvm::Value* slot = builder.CreateConstGEP1_32(pointer, entry->getArg(0), parameter.getArgNo());
    arguments.push_back(parameter.hasPointeeInMemoryValueAttr()
                            ? builder.CreateLoad(parameter.getType(), slot)
                            : builder.CreateAlignedLoad(parameter.getType(),
                                                        builder.CreateLoad(pointer, slot),
                                                        llvm::Align(1)));
  }
  builder.CreateCall(&kernel, arguments);
  builder.CreateRetVoid();
  return entry;
}

void move_to_window(llvm::GlobalVariable& variable, std::uint64_t window) {
  llvm::Constant* address =
      llvm::ConstantInt::get(llvm::Type::getInt64Ty(variable.getContext()), window_origin(window));
  // The host's quick code generator stumbles over casts between address spaces.
  for (llvm::User* user : llvm::make_early_inc_range(variable.users())) {
    if (llvm::isa<llvm::ConstantExpr>(user) && llvm::isa<llvm::AddrSpaceCastOperator>(user))
      user->replaceAllUsesWith(llvm::ConstantExpr::getIntToPtr(address, user->getType()));
  }
  variable.replaceAllUsesWith(llvm::ConstantExpr::getIntToPtr(address, variable.getType()));
  variable.eraseFromParent();
}

void export_constant(llvm::Module& module, const std::string& name, llvm::Constant* value) {
  auto* variable =
      new llvm::GlobalVariable(module, value->getType(), true, llvm::GlobalValue::ExternalLinkage,
                               value, "lockstep_" + name);
  variable->setAlignment(llvm::Align(8));
}

template <class Rows>
void export_table(llvm::Module& module, const std::string& name, const Rows& rows) {
  const llvm::StringRef bytes(reinterpret_cast<const char*>(rows.data()),
                              rows.size() * sizeof rows[0]);
  export_constant(module, name, llvm::ConstantDataArray::getString(module.getContext(), bytes));
  export_constant(module, name + "_count",
                  llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), rows.size()));
}

}  // namespace

Tables::Tables(llvm::Module& module) : module_(module) {
  add_text("");
  for (llvm::GlobalVariable& variable : module.globals()) {
    variable.removeDeadConstantUsers();
    if (!variable.isDeclaration()) {
      add_variable(variable);
    } else if (variable.getAddressSpace() != shared_space && !variable.use_empty() &&
               !std::string_view(variable.getName()).starts_with("lockstep_hook_")) {
      throw UndefinedName("error: undefined variable " + llvm::demangle(variable.getName().str()));
    }
  }
  for (llvm::Function& function : module) {
    if (is_kernel(function) && !function.isDeclaration()) add_kernel(function);
  }
}

std::uint32_t Tables::add_text(llvm::StringRef text) {
  text.consume_front(renamed_prefix);
  const auto [entry, is_new] =
      text_offsets_.try_emplace(text, static_cast<std::uint32_t>(text_.size()));
  if (is_new) text_.append(text).push_back('\0');
  return entry->second;
}

std::uint32_t Tables::add_frame(const llvm::DILocation* location) {
  if (location == nullptr) return 0;
  if (const std::uint32_t known = frame_numbers_.lookup(location)) return known;
  const Frame frame = {
      add_text(location->getFilename()), add_text(location->getScope()->getSubprogram()->getName()),
      location->getLine(), location->getColumn(), add_frame(location->getInlinedAt())};
  frames_.push_back(frame);
  return frame_numbers_[location] = static_cast<std::uint32_t>(frames_.size() - 1);
}

void Tables::add_variable(llvm::GlobalVariable& variable) {
  Variable::Kind kind = Variable::Kind::global;
  if (variable.isConstant() || variable.getAddressSpace() == constant_space)
    kind = Variable::Kind::constant;
  if (variable.getAddressSpace() == shared_space) kind = Variable::Kind::shared;
  const std::uint64_t bytes = module_.getDataLayout().getTypeAllocSize(variable.getValueType());
  if (bytes >> 31U != 0) throw Refusal("error: " + variable_name(variable) + " exceeds 2 GiB");
  variables_.push_back({add_text(variable_name(variable)), add_text(variable.getName()),
                        static_cast<std::uint32_t>(bytes), kind});
  variable_values_.push_back(&variable);
}

void Tables::add_kernel(llvm::Function& function) {
  KernelEntry kernel;
  kernel.symbol = add_text(function.getName());
  kernel.name = add_text(source_name(function.getName().str()));
  kernel.aliases = add_text(function.getFnAttribute(aliases_mark).getValueAsString());
  kernel.first_parameter = static_cast<std::uint32_t>(parameters_.size());
  kernel.parameters = static_cast<std::uint32_t>(function.arg_size());
  for (const llvm::Argument& parameter : function.args())
    parameters_.push_back(describe(parameter, module_.getDataLayout()));
  kernel.first_use = static_cast<std::uint32_t>(uses_.size());
  for (std::uint32_t index = 0; index < variables_.size(); ++index) {
    if (variables_[index].kind == Variable::Kind::shared &&
        is_used_by(*variable_values_[index], function)) {
      uses_.push_back(index);
      ++kernel.uses;
    }
  }
  if (const llvm::MDNode* sizes = function.getMetadata("reqd_work_group_size")) {
    for (unsigned axis = 0; axis < 3; ++axis) {
      kernel.required_group.at(axis) = static_cast<std::uint32_t>(
          llvm::mdconst::extract<llvm::ConstantInt>(sizes->getOperand(axis))->getZExtValue());
    }
  }
  function.getFnAttribute("amdgpu-flat-work-group-size")
      .getValueAsString()
      .split(',')
      .second.getAsInteger(10, kernel.largest_group);
  kernels_.push_back(kernel);
  kernel_values_.push_back(&function);
}

std::uint32_t Tables::add_site(Site site, const llvm::Instruction& at) {
  // The race detector keeps a site's number in this many bits.
  if (sites_.size() >> 20U != 0) throw Refusal(at, "the program is too large for the checker");
  site.frame = add_frame(at.getDebugLoc().get());
  sites_.push_back(site);
  return static_cast<std::uint32_t>(sites_.size() - 1);
}

std::uint16_t Tables::object_of(const llvm::Value* pointer) const {
  const llvm::Value* object = sole_object(pointer);
  if (const auto* parameter = llvm::dyn_cast_or_null<llvm::Argument>(object)) {
    const unsigned number = Site::first_parameter + parameter->getArgNo();
    if (is_kernel(*parameter->getParent()) && number < Site::first_variable)
      return static_cast<std::uint16_t>(number);
  }
  const auto index = llvm::find(variable_values_, object) - variable_values_.begin();
  if (index == std::ssize(variable_values_) || Site::first_variable + index > UINT16_MAX)
    return Site::any_object;
  return static_cast<std::uint16_t>(Site::first_variable + index);
}

std::vector<KernelEntry*> Tables::kernels_that_run(const llvm::Function& function) {
  std::vector<KernelEntry*> kernels;
  for (size_t index = 0; index < kernels_.size(); ++index) {
    if (!is_kernel(function) || kernel_values_[index] == &function)
      kernels.push_back(&kernels_[index]);
  }
  return kernels;
}

void Tables::note_write(const llvm::Function& function, const llvm::Value* pointer) {
  const Memory memory = memory_of(pointer);
  const std::uint16_t object = object_of(pointer);
  if (memory == Memory::own || memory == Memory::shared || object >= Site::first_variable) return;
  for (KernelEntry* kernel : kernels_that_run(function)) {
    if (object == Site::any_object) {
      kernel->writes_anywhere = 1;
    } else {
      parameters_[kernel->first_parameter + object - Site::first_parameter].is_written = 1;
    }
  }
}

void Tables::note_release(const llvm::Function& function) {
  for (KernelEntry* kernel : kernels_that_run(function)) kernel->releases = 1;
}

void Tables::refuse(llvm::Function& kernel, const std::string& why) {
  kernels_that_run(kernel).front()->refusal = add_text(why);
  kernel.deleteBody();
  llvm::IRBuilder<>(llvm::BasicBlock::Create(kernel.getContext(), "", &kernel)).CreateRetVoid();
}

void Tables::write() {
  auto* pointer = llvm::PointerType::get(module_.getContext(), 0);
  std::vector<llvm::Constant*> addresses;
  for (size_t index = 0; index < variables_.size(); ++index) {
    llvm::GlobalVariable& variable = *variable_values_[index];
    if (variables_[index].kind == Variable::Kind::shared) {
      addresses.push_back(llvm::Constant::getNullValue(pointer));
      move_to_window(variable, index + 1);
      continue;
    }
    // The host may write a `__constant__` variable.
    if (variable.isExternallyInitialized()) variable.setConstant(false);
    variable.setLinkage(llvm::GlobalValue::InternalLinkage);
    variable.setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::None);
    variable.setAlignment(std::max(variable.getAlign().valueOrOne(), llvm::Align(16)));
    addresses.push_back(llvm::ConstantExpr::getPointerCast(&variable, pointer));
  }
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module_.globals())) {
    if (!variable.isDeclaration()) continue;
    if (variable.getAddressSpace() == shared_space) {
      move_to_window(variable, 0);
    } else if (std::string_view(variable.getName()).starts_with("lockstep_hook_")) {
      variable.setInitializer(llvm::Constant::getNullValue(pointer));
      variable.setVisibility(llvm::GlobalValue::ProtectedVisibility);
    }
  }
  for (llvm::Function* kernel : kernel_values_) addresses.push_back(add_entry_point(*kernel));
  export_constant(
      module_, "addresses",
      llvm::ConstantArray::get(llvm::ArrayType::get(pointer, addresses.size()), addresses));
  export_table(module_, "text", text_);
  export_table(module_, "frames", frames_);
  export_table(module_, "sites", sites_);
  export_table(module_, "variables", variables_);
  export_table(module_, "kernels", kernels_);
  export_table(module_, "parameters", parameters_);
  export_table(module_, "uses", uses_);
}

}  // namespace lockstep::checker
