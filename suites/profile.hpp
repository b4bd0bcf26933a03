// Suite files: which cases a run sweeps. A stock profile is gathered from every suite's folder.
#pragma once

#include <array>

#include "suites/suite.hpp"
#include "support/json_view.hpp"

namespace lockstep {

struct AxisList {
  std::string axis;
  std::vector<std::string> values;

  bool operator==(const AxisList&) const = default;
};

/// A case is left out if, for some entry, each of those axes has one of those values.
using Exclusions = std::vector<std::vector<AxisList>>;

bool is_excluded(const Case& subject, const Exclusions& exclusions);

/// How many combinations of a sweep's lists become cases.
enum class Cover : u8 { values, pairs, all };

struct Sweep {
  const Suite* suite = nullptr;
  Cover cover = Cover::all;
  std::vector<AxisList> lists;
  /// Crossed with every combination. Empty means both sides of each boundary of its shape.
  std::vector<std::string> sizes;
  bool is_timed = true;
  Exclusions exclusions = {};
  u8 languages = 0xff;    ///< a bit for each Language whose devices run it
  bool is_stock = false;  ///< and not from a suite file

  /// Whether it gives the values of a size axis.
  [[nodiscard]] bool names_sizes() const;
  /// Whether it has `data=file`, which stands for `--input`.
  [[nodiscard]] bool names_file() const;
};

/// When sampling stops.
struct Sampling {
  u64 least_samples = 5;
  double seconds = 0;           ///< a noisy case is sampled further, for up to this long
  double target_error = 0.002;  ///< the median's standard error at which it is steady, as a share
  u64 host_passes = 1;  ///< on a CPU, the samples are dealt among this many passes over the cases
};

struct Profile {
  std::vector<Sweep> sweeps;
  Sampling sampling;
};

inline constexpr std::array<std::string_view, 4> stock_profiles = {"quick", "full", "bench",
                                                                   "smoke"};

Profile stock_profile(const std::string& name);
Profile parse_profile(const JsonView& document);

/// 0, 1, primes, and both sides of each wave, group and tile boundary of this case's shape.
std::vector<std::string> edge_sizes(const Case& shape);

}  // namespace lockstep
