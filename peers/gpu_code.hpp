// Whether a GPU peer holds code for the device that it is given.
#pragma once

#include <string>

#include "core/errors.hpp"

#define LOCKSTEP_QUOTED(words) #words
/// The text of a macro that the build defines.
#define LOCKSTEP_TEXT_OF(macro) LOCKSTEP_QUOTED(macro)

namespace lockstep::plugin {

[[noreturn]] inline void skip_without_code(const std::string& built_for, const std::string& device,
                                           const std::string& remedy) {
  throw Unsupported("peer_target", "the peer was built for " + built_for + ", and this GPU is " +
                                       device + "; run scripts/build " + remedy);
}

/// AMD's code runs only on its own processor. `built_for` is such as "gfx90a+gfx1100", and `device`
/// such as "gfx90a:sramecc+:xnack-".
inline void require_amd_code(const std::string& built_for, const std::string& device) {
  const std::string processor = device.substr(0, device.find(':'));
  const std::string list = "+" + built_for + "+";
  for (const char* end : {"+", ":"}) {
    if (list.find("+" + processor + end) != std::string::npos) return;
  }
  skip_without_code(built_for, processor, "-Drocprim_archs=" + processor);
}

/// NVIDIA's code comes with PTX, which the driver compiles for any later GPU.
inline void require_nvidia_code(int built_for, int device) {
  if (device >= built_for) return;
  skip_without_code("sm_" + std::to_string(built_for), "sm_" + std::to_string(device),
                    "-Dcub_arch=" + std::to_string(device));
}

}  // namespace lockstep::plugin
