// Finds kernels in a source without compiling it, since its headers may be missing, and a template
// that nothing uses leaves no trace in a compiler's output.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

struct KernelSignature {
  struct Parameter {
    std::string type;  ///< its words and signs, with a blank between each two
    std::string name;
    bool has_default = false;

    /// Such as "f32". Empty unless it is, or points to, a number of a known size.
    [[nodiscard]] std::string element_type() const;
    [[nodiscard]] bool is_pointer() const;
    [[nodiscard]] bool is_local() const;
    [[nodiscard]] bool points_to_const() const;
  };

  std::string name;  ///< with its namespaces
  std::vector<Parameter> template_parameters;
  std::vector<Parameter> parameters;

  /// Such as "space::sum<T, Block>".
  [[nodiscard]] std::string brief() const;
  /// With a guess for each template argument, such as "sum<{type}, {wg}>".
  [[nodiscard]] std::string instance() const;
};

/// The definitions that say `__global__`, `kernel` or `__kernel`, in every branch of an `#if`.
std::vector<KernelSignature> kernel_signatures(std::string_view source);

}  // namespace lockstep
