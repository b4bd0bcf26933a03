#include "checker/engine/module.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include "checker/engine/hooks.hpp"
#include "core/errors.hpp"
#include "core/kernel_alias.hpp"
#include "support/text.hpp"

namespace lockstep::checker {

template <class Row>
std::span<const Row> Module::table(const std::string& name) const {
  const auto find = [&](const std::string& symbol) {
    return dlsym(library_.get(), ("lockstep_" + symbol).c_str());
  };
  return {static_cast<const Row*>(find(name)), *static_cast<const u64*>(find(name + "_count"))};
}

Module::Module(std::string_view shared_object)
    : file_(memfd_create("lockstep-kernel", MFD_CLOEXEC)) {
  file_.write_all(shared_object, "a checked program");
  void* library =
      dlopen(fmt::format("/proc/self/fd/{}", file_.get()).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw SystemError(dlerror());
  library_.reset(library, dlclose);
  text_ = table<char>("text");
  sites = table<Site>("sites");
  frames = table<Frame>("frames");
  variables = table<Variable>("variables");
  kernels = table<KernelEntry>("kernels");
  parameters_ = table<Parameter>("parameters");
  uses_ = table<u32>("uses");
  addresses_ = static_cast<void* const*>(dlsym(library, "lockstep_addresses"));
  for (const Site& site : sites) deepest_loop = std::max<u32>(deepest_loop, site.depth);
  for (unsigned hook = 0; hook < static_cast<unsigned>(Hook::count); ++hook) {
    if (void* slot = dlsym(library, fmt::format("lockstep_hook_{}", hook).c_str()))
      *static_cast<void**>(slot) = address_of_hook(static_cast<Hook>(hook));
  }
}

const KernelEntry& Module::kernel_named(const std::string& name) const {
  const std::string alias = kernel_alias(name);
  std::vector<std::string> names;
  for (const KernelEntry& kernel : kernels) {
    names.push_back(text(kernel.name));
    if (text(kernel.symbol) != name && names.back() != name &&
        !has_text(text(kernel.aliases), alias))
      continue;
    if (kernel.refusal != 0) throw NotModelled(text(kernel.refusal));
    return kernel;
  }
  throw MissingKernel(fmt::format("the program has no kernel named {}; it has {}", name,
                                  names.empty() ? "none" : join(names, ", ")));
}

std::optional<size_t> Module::variable_named(const std::string& symbol) const {
  for (size_t index = 0; index < variables.size(); ++index) {
    if (text(variables[index].symbol) == symbol) return index;
  }
  return std::nullopt;
}

Module::EntryPoint Module::entry_point(const KernelEntry& kernel) const {
  return reinterpret_cast<EntryPoint>(
      addresses_[std::ssize(variables) + (&kernel - kernels.data())]);
}

}  // namespace lockstep::checker
