// NVIDIA's CUB as a peer: sums of the common types, with CUB's own tuning.

#include <algorithm>

#include "peers/cub/cub_peer.cuh"

namespace lockstep::cub_peer {
namespace {

class CubPlugin : public plugin::Plugin {
 public:
  std::string name() const override { return "cub"; }

  std::vector<plugin::Offer> offers() const override {
    return {{"wg_reduce", {"wg", "algo"}}, {"reduce", {}}, {"scan", {}}};
  }

  std::string out_of_scope(const Request& request) const override {
    if (request.backend != "hip" || request.vendor != "nvidia") {
      return "CUB runs on NVIDIA GPUs, through the hip backend";
    }
    if (std::stoull(request.axes.at("n")) >= 1ULL << 31) return "the CUB peer takes n below 2^31";
    std::map<std::string, std::vector<std::string>> covered = {
        {"type", {"i32", "u32", "u64", "f32", "f64"}},
        {"acc", {request.axes.at("type")}},
        {"op", {"add"}},
        {"transform", {"identity"}},
        {"calls", {"1"}},
        {"stall", {"0"}},
        {"wg", {"auto", "64", "128", "256", "512", "1024"}},
        {"algo", {"auto", "wave", "tree"}}};
    for (const auto& [axis, values] : covered) {
      const auto given = request.axes.find(axis);
      if (given != request.axes.end() && !std::count(values.begin(), values.end(), given->second)) {
        return "the CUB peer is not built for " + axis + "=" + given->second;
      }
    }
    return "";
  }

  std::unique_ptr<Operation> prepare(const Request& request) const override {
    if (request.suite == "wg_reduce") return prepare_wg_reduce(request);
    return request.suite == "reduce" ? prepare_reduce(request) : prepare_scan(request);
  }
};

}  // namespace
}  // namespace lockstep::cub_peer

const lockstep::plugin::Plugin* lockstep_plugin_v1() {
  static const lockstep::cub_peer::CubPlugin plugin;
  return &plugin;
}
