// In place of the x86 files. The interpreter then runs every loop.

#include "checker/native/native_loop.hpp"

namespace lockstep::checker {

std::shared_ptr<const NativeLoop> NativeLoop::compile(const StepLoop& /*loop*/,
                                                      const PreparedKernel& /*kernel*/,
                                                      bool /*has_private_memory*/) {
  return nullptr;
}

}  // namespace lockstep::checker
