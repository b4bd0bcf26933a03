// Turns the bitcode of a program for an AMD GPU into an object file for this machine, whose code
// calls the checker's hooks. It is a program of its own so that LLVM stays out of every process
// that loads a driver, which may bring another LLVM.
//
// Usage: lockstep-lower WAVE_WIDTH INPUT.bc OUTPUT.o [LIBRARY.bc]...

#include <llvm/Support/raw_ostream.h>

#include "backends/checker/lower/flatten.hpp"
#include "backends/checker/lower/host_target.hpp"
#include "backends/checker/lower/instrument.hpp"
#include "backends/checker/lower/libraries.hpp"
#include "backends/checker/lower/refusal.hpp"

int main(int count, char** words) {
  using namespace lockstep::checker;
  const std::span arguments(words, static_cast<size_t>(count));
  unsigned wave_width = 0;
  if (arguments.size() < 4 || llvm::StringRef(arguments[1]).getAsInteger(10, wave_width)) {
    llvm::errs() << "usage: lockstep-lower WAVE_WIDTH INPUT.bc OUTPUT.o [LIBRARY.bc]...\n";
    return 2;
  }
  try {
    llvm::LLVMContext context;
    const auto module = read_bitcode(arguments[2], context);
    if (llvm::Error problem = module->materializeAll())
      throw Refusal(llvm::toString(std::move(problem)));
    link_libraries(*module, arguments.subspan(4), wave_width);
    flatten(*module);
    const HostTarget host;
    host.adopt(*module);
    instrument(*module, wave_width);
    host.write_object(*module, arguments[3]);
    // Taking the module apart would only cost time.
    std::_Exit(0);
  } catch (const std::exception& refusal) {
    llvm::errs() << refusal.what() << "\n";
    return 1;
  }
}
