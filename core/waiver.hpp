#pragma once

#include <string>

#include "core/element_type.hpp"

namespace lockstep {

/// Makes the checker's findings of one detector at one source line a note.
struct Waiver {
  std::string detector;
  std::string file;  ///< its name, with as many of the folders above it as tell it apart
  u64 line = 0;
  std::string reason;
};

}  // namespace lockstep
