// Calls a user's reference or generator, in a process of its own. Arrays pass as files in memory.
#pragma once

#include <set>

#include "contracts/contract.hpp"
#include "support/process.hpp"

namespace lockstep {

struct HostCall {
  const Contract& contract;
  const HostFunction& function;
  const Case& subject;
  const HostArrays& inputs;
  u64 seed;  ///< for a generator
  const HostWork& work;

  [[nodiscard]] bool is_reference() const { return function.role == "reference"; }
  /// The buffers that the function may give. A reference must give them all.
  [[nodiscard]] const std::vector<ContractBuffer>& results() const {
    return is_reference() ? contract.outputs : contract.inputs;
  }
  /// Throws a FindingError of the kind `bad_reference`.
  [[noreturn]] void fail(const std::string& problem, std::string_view output = {}) const;
  /// Waits until `is_done`, which may itself wait a moment. After the timeout, it asks `process`
  /// for its traceback, and fails.
  void await(const std::function<bool()>& is_done, Process& process, OutputCapture& output) const;
};

/// A file in memory, which a child opens by its path.
class ArrayInMemory {
 public:
  ArrayInMemory();
  [[nodiscard]] std::string path() const;
  void resize(u64 bytes) const;
  void write_at(u64 offset, std::span<const std::byte> bytes) const;
  [[nodiscard]] HostArray read(ElementType type, u64 count) const;

 private:
  Descriptor file_;
};

/// Such as "crashed with SIGSEGV", for a status of Process::wait.
std::string describe_ending(int status);

HostArrays call_python_function(const HostCall& call);
HostArrays call_compiled_function(const HostCall& call);
inline HostArrays call_host_function(const HostCall& call) {
  return call.function.is_python() ? call_python_function(call) : call_compiled_function(call);
}

/// The function's source, and the modules, headers and data beside it that it names.
std::set<fs::path> files_of(const HostFunction& function);

}  // namespace lockstep
