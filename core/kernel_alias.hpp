// A kernel may be named by any C++ expression, such as "sum<int, 64>". The source then ends with a
// variable that points to it. That instantiates it, and the compiler's output shows its symbol.
#pragma once

#include <string>
#include <string_view>

#include "support/hash.hpp"

namespace lockstep {

inline constexpr std::string_view kernel_alias_prefix = "lockstep_kernel_";
/// Where a compiler places its complaints about such a name.
inline constexpr std::string_view kernel_alias_file = "kernel-name";

inline std::string kernel_alias(std::string_view name) {
  return std::string(kernel_alias_prefix) + hash_text(name).substr(0, 16);
}

inline std::string define_kernel_alias(const std::string& name) {
  return "#line 1 \"" + std::string(kernel_alias_file) + "\"\nextern \"C\" { __device__ auto " +
         kernel_alias(name) + " = &" + name + "; }\n";
}

}  // namespace lockstep
