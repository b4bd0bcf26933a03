#include "runner/providers/waivers.hpp"

#include <fmt/format.h>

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

std::vector<Waiver> resolve_waivers(std::vector<Waiver> waivers,
                                    const std::vector<fs::path>& folders,
                                    const std::set<fs::path>& files) {
  for (Waiver& waiver : waivers) {
    std::vector<std::string> named;
    std::error_code absent;
    for (const fs::path& folder : folders) {
      if (named.empty() && fs::is_regular_file(folder / waiver.file, absent))
        named.push_back(fs::canonical(folder / waiver.file));
    }
    if (named.empty()) {
      const std::string ending = (fs::path("/") / waiver.file).lexically_normal();
      for (const fs::path& file : files) {
        if (file.string().ends_with(ending)) named.push_back(file);
      }
    }
    if (named.size() > 1) {
      throw UsageError(fmt::format("the waiver for {}:{} could mean {}; name its folder too",
                                   waiver.file, waiver.line, join(named, " or ")));
    }
    if (!named.empty()) waiver.path = named.front();
  }
  return waivers;
}

}  // namespace lockstep
