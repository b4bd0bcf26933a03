// Which cases a peer takes.
#pragma once

#include <algorithm>

#include "peers/plugin.hpp"

namespace lockstep::plugin {

/// The values that some axes may have. A case that lacks an axis is not held to it.
using Domain = std::map<std::string, std::vector<std::string>>;

/// Why the request is outside, or an empty string. Peers count in 32 bits.
inline std::string outside_domain(const std::string& peer, const Domain& domain,
                                  const Request& request) {
  if (std::stoull(request.axes.at("n")) >= 1ULL << 31U) return peer + " takes n below 2^31";
  const auto axis = std::find_if(domain.begin(), domain.end(), [&](const auto& entry) {
    const auto given = request.axes.find(entry.first);
    return given != request.axes.end() &&
           std::count(entry.second.begin(), entry.second.end(), given->second) == 0;
  });
  return axis == domain.end()
             ? ""
             : peer + " is not built for " + axis->first + "=" + request.axes.at(axis->first);
}

inline std::vector<Offer> whole_array_offers() {
  return {{"reduce", {}}, {"scan", {}}, {"select", {}}, {"bucket_sort", {}}};
}

/// Sums, selections and sorts of u32 and f32. Other libraries do not promise floats' total order.
inline std::string outside_plain_domain(const std::string& peer, const Request& request) {
  const std::string& type = request.axes.at("type");
  if (request.suite == "bucket_sort" && type == "f32" && request.axes.at("data") == "extremes") {
    return peer + " does not order NaN or the two zeros";
  }
  return outside_domain(peer,
                        {{"type", {"u32", "f32"}},
                         {"acc", {type}},
                         {"op", {"add"}},
                         {"transform", {"identity"}},
                         {"init", {"none"}},
                         {"capacity", {"auto"}}},
                        request);
}

}  // namespace lockstep::plugin
