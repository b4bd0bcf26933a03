// The plug-in interface. A plug-in is a shared library that includes this header, links nothing of
// Lockstep's, and exports `lockstep_plugin_v1`. It is loaded in worker processes only.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace lockstep::plugin {

/// One case on one device.
struct Request {
  std::string suite;
  std::map<std::string, std::string> axes;
  std::string backend;  ///< "cpu", "opencl" or "hip"
  std::string vendor;   ///< "nvidia", "amd", "intel" or "other"
  void* queue;          ///< the `cl_command_queue` or stream that all work goes on
};

struct Memory {
  void* handle;  ///< a `cl_mem`, a device pointer or a host pointer
  std::uint64_t byte_offset;
  std::uint64_t count;  ///< elements; bytes for scratch

  /// Not for OpenCL.
  template <class T>
  [[nodiscard]] T* pointer() const {
    return reinterpret_cast<T*>(static_cast<char*>(handle) + byte_offset);
  }
};

struct Arguments {
  std::map<std::string, Memory> buffers;  ///< by the contract's names, such as "in" and "out"
  Memory scratch;
  /// Run-time values such as "init", each in the low bytes. They override the axis of that name.
  std::map<std::string, std::uint64_t> values;
};

/// One prepared case. Report errors by throwing a `std::exception`.
class Operation {
 public:
  virtual ~Operation() = default;
  [[nodiscard]] virtual std::uint64_t scratch_bytes() const { return 0; }
  /// Called many times, on scratch that may hold anything. All it does is timed.
  virtual void enqueue(const Arguments& arguments) = 0;
  /// The longest chain of additions behind one result. 0 assumes the worst, a serial sum.
  [[nodiscard]] virtual std::uint64_t addition_depth() const { return 0; }
  /// What it chose for `wg` and `items`, if those were `auto`. Otherwise they are taken as 256
  /// and 1.
  [[nodiscard]] virtual std::map<std::string, std::string> resolved() const { return {}; }
  /// Whether `enqueue` waits on the queue.
  [[nodiscard]] virtual bool synchronises() const { return false; }
  /// False keeps NaN, infinities and -0 out of the extra trials of a float case.
  [[nodiscard]] virtual bool takes_nan() const { return true; }
};

struct Offer {
  std::string suite;
  /// Those of wg, items, algo and path that it obeys. The others stay `auto` in its cases. It
  /// also names here the opt-in axes that it takes, such as `values`, `segment` or `direction`.
  std::vector<std::string> shape_axes;
};

class Plugin {
 public:
  virtual ~Plugin() = default;
  /// Its value of the `impl` axis.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::vector<Offer> offers() const = 0;
  /// Why it does not cover this case or device, or an empty string if it does.
  [[nodiscard]] virtual std::string out_of_scope(const Request& request) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Operation> prepare(const Request& request) const = 0;
};

}  // namespace lockstep::plugin

extern "C" __attribute__((visibility("default"))) const lockstep::plugin::Plugin*
lockstep_plugin_v1();
