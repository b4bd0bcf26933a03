// A plug-in that puts the C++ standard library's std::reduce under test, on the `cpu` device.
//
//     c++ -std=c++17 -O2 -shared -fPIC -I. examples/std_plugin.cpp -o std_plugin.so
//     lockstep run reduce -d cpu --plugin std_plugin.so -a impl=lockstep,std -a op=add

#include <numeric>

#include "peers/plugin.hpp"

namespace {

using namespace lockstep::plugin;

template <class T>
class Sum : public Operation {
 public:
  void enqueue(const Arguments& arguments) override {
    const Memory& in = arguments.buffers.at("in");
    *arguments.buffers.at("out").pointer<T>() =
        std::reduce(in.pointer<T>(), in.pointer<T>() + in.count);
  }
};

class StdPlugin : public Plugin {
 public:
  [[nodiscard]] std::string name() const override { return "std"; }
  [[nodiscard]] std::vector<Offer> offers() const override { return {{"reduce", {}}}; }

  [[nodiscard]] std::string out_of_scope(const Request& request) const override {
    if (request.backend != "cpu") return "it runs on the host";
    const std::string& type = request.axes.at("type");
    const bool is_covered = request.axes.at("op") == "add" && (type == "u32" || type == "f32");
    return is_covered ? "" : "it adds u32 and f32 only";
  }

  [[nodiscard]] std::unique_ptr<Operation> prepare(const Request& request) const override {
    if (request.axes.at("type") == "f32") return std::make_unique<Sum<float>>();
    return std::make_unique<Sum<std::uint32_t>>();
  }
};

}  // namespace

const Plugin* lockstep_plugin_v1() {
  static const StdPlugin plugin;
  return &plugin;
}
