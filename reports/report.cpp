#include "reports/report.hpp"

#include <array>

#include "support/text.hpp"

namespace lockstep {
namespace {

constexpr std::array<std::string_view, 6> status_names = {"pass",    "fail", "crash",
                                                          "timeout", "skip", "out_of_scope"};

std::string value_in(const CaseResult::Values& values, std::string_view name) {
  for (const auto& [axis, value] : values) {
    if (axis == name) return value;
  }
  return "";
}

}  // namespace

std::string name_of(Status status) {
  return std::string(status_names.at(static_cast<size_t>(status)));
}

Status parse_status(std::string_view name) {
  return static_cast<Status>(index_of_name("status", name, status_names));
}

bool is_failure(Status status) {
  return status == Status::fail || status == Status::crash || status == Status::timeout;
}

std::string CaseResult::axis(std::string_view name) const { return value_in(axes, name); }

std::string CaseResult::used(std::string_view name) const {
  const std::string value = value_in(resolved, name);
  return value.empty() ? axis(name) : value;
}

std::string DeviceRecord::backend() const {
  const auto parts = split(id, ':');
  return is_digits(parts.back()) ? parts[0] : id;
}

bool CaseResult::fails_the_run() const {
  return expectation ? !expectation->is_met : is_failure(status);
}

bool CaseResult::leaves_a_gap() const {
  return !unchecked.empty() && !fails_the_run() && !(expectation && expectation->status == "skip");
}

std::string CaseResult::detector() const {
  return status == Status::skip || findings.empty() ? limit : findings.front().detector();
}

bool CaseResult::has(Finding::Kind kind) const {
  return std::ranges::count(findings, kind, &Finding::kind) > 0;
}

}  // namespace lockstep
