// A u32 sum on the `cpu` device that misbehaves at chosen sizes. MISBEHAVE is a list such as
// "crash=5 hang=7".

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <stdexcept>

#include "peers/plugin.hpp"

namespace {

using namespace lockstep::plugin;

class UnrulySum : public Operation {
 public:
  void enqueue(const Arguments& arguments) override {
    const Memory& in = arguments.buffers.at("in");
    const char* list = std::getenv("MISBEHAVE");
    const std::string habits = std::string(list != nullptr ? list : "") + " ";
    const auto does = [&](const std::string& what) {
      return habits.find(what + "=" + std::to_string(in.count) + " ") != std::string::npos;
    };
    ++calls_;
    if (does("crash")) std::raise(SIGSEGV);
    if (does("killed")) std::raise(SIGKILL);
    if (does("exit")) std::_Exit(0);
    if (does("throw")) throw std::runtime_error("the sum gave up");
    while (does("hang")) pause();
    if ((does("once") && calls_ > 1) || (does("lazy") && calls_ > 4)) return;
    const auto* items = in.pointer<std::uint32_t>();
    if (!does("remember") || items[0] != first_item_) {
      sum_ = std::accumulate(items, items + in.count, does("wrong") ? 1U : 0U);
    }
    if (does("tell")) std::ofstream("inputs", std::ios::app) << sum_ << "\n";
    first_item_ = in.count > 0 ? items[0] : 0;
    *arguments.buffers.at("out").pointer<std::uint32_t>() = sum_;
  }

 private:
  int calls_ = 0;
  std::uint32_t first_item_ = 0;
  std::uint32_t sum_ = 0;
};

class UnrulyPlugin : public Plugin {
 public:
  [[nodiscard]] std::string name() const override { return "unruly"; }
  [[nodiscard]] std::vector<Offer> offers() const override { return {{"reduce", {}}}; }
  [[nodiscard]] std::string out_of_scope(const Request& /*request*/) const override { return ""; }
  [[nodiscard]] std::unique_ptr<Operation> prepare(const Request& /*request*/) const override {
    return std::make_unique<UnrulySum>();
  }
};

}  // namespace

const Plugin* lockstep_plugin_v1() {
  static const UnrulyPlugin plugin;
  return &plugin;
}
