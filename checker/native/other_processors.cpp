// In place of the x86 files. The interpreter then runs every loop.

#include "checker/native/native_code.hpp"

namespace lockstep::checker {

std::shared_ptr<const NativeCode> NativeCode::compile(const LaneRoutine& /*routine*/,
                                                      const PreparedKernel& /*kernel*/,
                                                      bool /*logs_reads*/) {
  return nullptr;
}

}  // namespace lockstep::checker
