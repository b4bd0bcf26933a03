#include "runner/providers/waivers.hpp"

#include <array>

#include "support/text.hpp"

namespace lockstep {

std::vector<Waiver> read_waivers(const JsonView& document) {
  // The others have no line, or leave nothing to go on with.
  constexpr std::array<std::string_view, 4> waivable = {"race", "guard", "divergence",
                                                        "uninitialised"};
  std::vector<Waiver> waivers;
  for (const JsonView& entry : document.items_of("allow")) {
    entry.allow_keys({"detector", "at", "reason"});
    entry["detector"].parsed(
        [&](const std::string& name) { index_of_name("detector", name, waivable); });
    const std::string place = entry["at"].text();
    const size_t colon = place.rfind(':');
    const std::string line = place.substr(colon + 1);
    if (colon == std::string::npos || colon == 0 || !is_digits(line) || line.size() > 9)
      entry["at"].fail("expected FILE:LINE, such as scan.cl:111");
    const std::string reason = join(split_words(entry["reason"].text()), " ");
    if (reason.empty()) entry["reason"].fail("expected why this finding is harmless");
    waivers.push_back(
        {entry["detector"].text(), place.substr(0, colon), std::stoull(line), reason});
  }
  return waivers;
}

}  // namespace lockstep
