// From sweeps and `-a` to a list of cases. The list is the same for every device.
#pragma once

#include "runner/plan/ladder.hpp"
#include "runner/providers/scope.hpp"
#include "suites/profile.hpp"

namespace lockstep {

struct PlannedCase {
  std::string id;
  bool is_timed = false;
  u8 languages = 0xff;  ///< as in Sweep
  u32 ladder = 0;       ///< from 1, the row that it is a rung of

  [[nodiscard]] bool is_for(const DeviceInfo& device) const {
    return (languages >> static_cast<u8>(device.language) & 1) != 0;
  }
};

struct Plan {
  std::vector<PlannedCase> cases;
  std::vector<std::string> axis_names;
  std::vector<LadderTime> ladder_times;  ///< by `ladder`, less 1
  bool has_users_sizes = false;
  std::map<const Suite*, std::vector<AxisList>> given;  ///< the values of `-a`
};

struct PlanRequest {
  std::vector<Sweep> sweeps;
  std::vector<AxisRequest> axes;
  std::vector<ProviderInfo> providers;
  std::vector<std::string> default_impls = {"lockstep"};
  bool reads_file = false;  ///< every case gets `data=file`
  std::optional<u64> file_items = {};
  bool names_suites = false;
  bool climbs = false;  ///< users' implementations get the cases of ladder.hpp too

  [[nodiscard]] std::vector<std::string> values_asked(const std::string& axis) const;
};

/// Throws a UsageError for an unknown axis or value, or if the request allows no case.
Plan make_plan(const PlanRequest& request);

/// Throws a UsageError, which ends with `why`, if a value of `-a` is in no case of a contract.
void require_a_case_for_each_value(const Plan& plan, const std::string& why);

}  // namespace lockstep
