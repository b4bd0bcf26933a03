#include "core/finding.hpp"

#include <fmt/format.h>

#include <array>

#include "core/compiler_log.hpp"
#include "core/errors.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

constexpr std::array<std::string_view, 19> finding_kinds = {
    "mismatch",      "guard",     "race",         "divergence",  "uninitialised",
    "crash",         "killed",    "endless_loop", "deadline",    "source_error",
    "timing",        "error",     "tuning",       "required",    "not_modelled",
    "bad_reference", "own_fault", "incomplete",   "device_limit"};
static_assert(finding_kinds.size() == static_cast<size_t>(Finding::Kind::device_limit) + 1);

constexpr std::array<std::string_view, 12> fault_detectors = {
    "mismatch", "guard", "race",   "divergence", "uninitialised", "crash",
    "timeout",  "build", "timing", "error",      "tuning",        "required"};

template <class Describe>
std::string with_each_location(const Finding& finding, const Describe& describe) {
  std::set<std::string> places;
  for (const Location& location : finding.locations) places.insert(describe(location));
  std::string text = finding.detector();
  for (const std::string& place : places) text += "\n" + place;
  return text;
}

}  // namespace

std::string name_of(Finding::Kind kind) {
  return std::string(finding_kinds.at(static_cast<size_t>(kind)));
}

Finding::Kind parse_finding_kind(std::string_view name) {
  return static_cast<Finding::Kind>(index_of_name("kind", name, finding_kinds));
}

bool is_detector(std::string_view name) { return contains(fault_detectors, name); }

Finding::Kind kind_of_detector(std::string_view detector) {
  index_of_name("detector", detector, fault_detectors);
  if (detector == "timeout") return Finding::Kind::deadline;
  return detector == "build" ? Finding::Kind::source_error : parse_finding_kind(detector);
}

std::string Finding::detector() const {
  if (!limit.empty()) return limit;
  if (kind == Kind::endless_loop || kind == Kind::deadline) return "timeout";
  if (kind == Kind::killed) return "crash";
  return kind == Kind::source_error ? "build" : name_of(kind);
}

std::string Finding::identity() const {
  return with_each_location(*this, [](const Location& location) {
    return fmt::format("{}:{}", fs::path(location.file).lexically_normal().string(), location.line);
  });
}

std::string Finding::key() const {
  const auto by_text = [](const Location& location) {
    return location.source.empty() ? location.brief()
                                   : fs::path(location.file).filename().string() + ":" +
                                         join(split_words(location.source), "");
  };
  return hash_text(with_each_location(*this, by_text)).substr(0, 16);
}

Finding finding_of(const std::exception& error) {
  using Kind = Finding::Kind;
  if (const auto* found = dynamic_cast<const FindingError*>(&error)) return found->finding;
  if (const auto* refusal = dynamic_cast<const Unsupported*>(&error))
    return Finding::of_limit(refusal->limit(), refusal->detail());
  if (dynamic_cast<const BuildError*>(&error) != nullptr) {
    const bool is_lacking = dynamic_cast<const NotModelled*>(&error) != nullptr;
    auto errors = error_locations(error.what());
    // The later errors are often the first one's echoes.
    errors.resize(std::min<size_t>(errors.size(), 1));
    return {is_lacking ? Kind::not_modelled : Kind::source_error, from_first_error(error.what()),
            errors};
  }
  if (dynamic_cast<const DeviceLost*>(&error) != nullptr)
    return {Kind::crash, std::string("the device was lost: ") + error.what()};
  const bool is_ours = dynamic_cast<const SystemError*>(&error) != nullptr ||
                       dynamic_cast<const fs::filesystem_error*>(&error) != nullptr;
  return {is_ours ? Kind::own_fault : Kind::error, error.what()};
}

}  // namespace lockstep
