#pragma once

#include <string>
#include <string_view>

#include "core/kernel_alias.hpp"

namespace lockstep {

/// The symbol of kernel `name` in an ELF image or in PTX. Existing kernels often lack `extern "C"`,
/// and then it is the mangled name of the global function.
/// One that has an alias is found through that, in the compiler's listing.
inline std::string kernel_symbol(std::string_view image, std::string_view listing,
                                 const std::string& name) {
  for (const std::string definition : {" = ", ":\n\t.quad\t"}) {
    const std::string opening = kernel_alias(name) + definition;
    if (const size_t at = listing.find(opening); at != std::string_view::npos) {
      const std::string_view rest = listing.substr(at + opening.size());
      return std::string(rest.substr(0, rest.find_first_of(";\n")));
    }
  }
  const std::string before = image.starts_with("//") ? ".entry " : std::string(1, '\0');
  const size_t at = image.find(before + "_Z" + std::to_string(name.size()) + name);
  if (at == std::string_view::npos) return name;
  const std::string_view rest = image.substr(at + before.size());
  return std::string(rest.substr(0, rest.find_first_of(std::string_view(".$(\0", 4))));
}

}  // namespace lockstep
