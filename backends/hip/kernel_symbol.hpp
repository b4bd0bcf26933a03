#pragma once

#include <string>
#include <string_view>

namespace lockstep {

/// The symbol of kernel `name` in an ELF image. Existing kernels often lack `extern "C"`, and then
/// it is the mangled name of the global function.
inline std::string kernel_symbol(std::string_view image, const std::string& name) {
  const std::string mangled = std::string(1, '\0') + "_Z" + std::to_string(name.size()) + name;
  const size_t at = image.find(mangled);
  if (at == std::string_view::npos) return name;
  const size_t end = image.find_first_of(std::string_view(".$\0", 3), at + 1);
  return std::string(image.substr(at + 1, end - at - 1));
}

}  // namespace lockstep
