#include "core/finding_json.hpp"

#include <nlohmann/json.hpp>

namespace lockstep {

nlohmann::ordered_json finding_json(const Finding& finding) {
  using Json = nlohmann::ordered_json;
  const auto add_if_any = [](Json& to, const char* key, const auto& value) {
    if (!value.empty()) to[key] = value;
  };
  Json json = {{"detector", finding.detector()},
               {"kind", name_of(finding.kind)},
               {"key", finding.key()},
               {"message", finding.message},
               {"locations", Json::array()}};
  for (const Location& location : finding.locations) {
    Json place = {{"file", location.file}, {"line", location.line}, {"column", location.column}};
    add_if_any(place, "caption", location.caption);
    add_if_any(place, "source", location.source);
    add_if_any(place, "callers", location.callers);
    json["locations"].push_back(std::move(place));
  }
  add_if_any(json, "remedy", finding.remedy);
  add_if_any(json, "context", finding.context);
  add_if_any(json, "limit", finding.limit);
  return json;
}

std::string encode_finding(const Finding& finding) {
  return finding_json(finding).dump(-1, ' ', false,
                                    nlohmann::ordered_json::error_handler_t::replace);
}

Finding parse_finding(const JsonView& json) {
  const auto kind = json.find("kind");
  Finding finding{
      kind ? kind->parsed(parse_finding_kind) : json["detector"].parsed(kind_of_detector),
      json.word_or("message"),
      {},
      json.word_or("remedy"),
      json.word_or("context"),
      json.word_or("limit")};
  for (const JsonView& place : json.items_of("locations")) {
    const auto column = place.find("column");
    const auto callers = place.find("callers");
    finding.locations.push_back(
        {place["file"].text(), static_cast<std::uint32_t>(place["line"].count()),
         static_cast<std::uint32_t>(column ? column->count() : 0), place.word_or("caption"),
         place.word_or("source"), callers ? callers->words() : std::vector<std::string>()});
  }
  return finding;
}

}  // namespace lockstep
