#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "checker/program/module_format.hpp"
#include "core/element_type.hpp"
#include "support/files.hpp"

namespace lockstep::checker {

/// A lowered program, loaded into this process with variables of its own.
class Module {
 public:
  using EntryPoint = void (*)(void* const* arguments);

  /// Throws a SystemError if it cannot be loaded.
  explicit Module(std::string_view shared_object);

  [[nodiscard]] std::string text(u32 offset) const { return &text_[offset]; }
  /// By its symbol or its name in the source. Throws a BuildError that lists the kernels there are,
  /// or that says what this one uses and the checker lacks.
  [[nodiscard]] const KernelEntry& kernel_named(const std::string& name) const;
  [[nodiscard]] EntryPoint entry_point(const KernelEntry& kernel) const;
  [[nodiscard]] std::span<const Parameter> parameters_of(const KernelEntry& kernel) const {
    return parameters_.subspan(kernel.first_parameter, kernel.parameters);
  }
  /// Positions in `variables`.
  [[nodiscard]] std::span<const u32> shared_variables_of(const KernelEntry& kernel) const {
    return uses_.subspan(kernel.first_use, kernel.uses);
  }
  [[nodiscard]] void* address_of_variable(size_t index) const { return addresses_[index]; }
  /// Its position in `variables`, by its symbol.
  [[nodiscard]] std::optional<size_t> variable_named(const std::string& symbol) const;
  /// For an OpenCL `local` parameter.
  [[nodiscard]] u64 window_of_parameter(size_t index) const { return variables.size() + 1 + index; }

  std::span<const Site> sites;
  std::span<const Frame> frames;
  std::span<const Variable> variables;
  std::span<const KernelEntry> kernels;
  u32 deepest_loop = 0;

 private:
  template <class Row>
  std::span<const Row> table(const std::string& name) const;

  Descriptor file_;
  std::shared_ptr<void> library_;
  std::span<const char> text_;
  std::span<const Parameter> parameters_;
  std::span<const u32> uses_;
  void* const* addresses_ = nullptr;
};

}  // namespace lockstep::checker
