#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "suites/suite_jobs.hpp"

namespace lockstep {

/// The part of one suite that an implementation claims.
struct Scope {
  std::vector<std::string> obeys;  ///< those of the axes that steer a plan which it follows
  std::map<std::string, std::vector<std::string>> domain = {};  ///< narrowed axes
  std::string n_multiple = "1";                                 ///< an expression
  std::string n_max = {};                                       ///< an expression, or empty
  bool takes_nan = true;
  bool takes_group_shapes = true;  ///< such as 16x4
  AxisValues layout = {};          ///< axes that follow from the others, each an expression
  std::string where = {};          ///< a condition on the axes, or empty
  /// A description's parameters, with the values that are swept unless others are named.
  std::map<std::string, std::vector<std::string>> parameters = {};
  /// Sizes that a build of the kernel cannot vary: they are compiled in, or it is never told them.
  std::vector<std::string> fixed_sizes = {};

  /// Holds each opt-in axis to its fallback, unless the domain has it or it is among `named`.
  void close_unnamed_axes(const Suite& suite, const std::vector<std::string>& named = {});
  /// The case with the axes that this implementation ignores at their fallbacks.
  [[nodiscard]] Case pinned(const Suite& suite, Case subject) const;
  /// The case with those of `layout` worked out.
  [[nodiscard]] Case laid_out(Case subject) const;
  /// The case with a value for each `auto` size and parameter.
  [[nodiscard]] Case untuned(Case subject) const;
  /// Why the case is outside, or an empty string.
  [[nodiscard]] std::string excludes(const Case& subject) const;
  /// The least size from the case's own up that `n_multiple`, `n_max` and `where` allow, or else
  /// the largest below it. Empty if none is found. All of `axes` get that size.
  [[nodiscard]] std::optional<u64> nearest_size(const Case& subject,
                                                const std::vector<std::string>& axes = {"n"}) const;
  /// Whether no size could bring the case inside.
  [[nodiscard]] bool excludes_at_any_size(const Case& subject) const;
  /// Why one axis of the domain leaves the case outside, or an empty string.
  [[nodiscard]] std::string excludes_by(const std::string& axis, const Case& subject) const;
};

/// What the parent process knows about a source of implementations.
struct ProviderInfo {
  enum class Kind : u8 { own, kernel, plugin };

  std::string name;  ///< its value of `impl`
  Kind kind = Kind::own;
  std::string path;
  Language language = Language::none;  ///< `none` is offered every device
  std::map<std::string, Scope> suites = {};

  [[nodiscard]] bool serves(const Case& subject, const DeviceInfo& device) const;
};

/// Null if none serves the case.
const ProviderInfo* find_provider(const std::vector<ProviderInfo>& providers, const Case& subject,
                                  const DeviceInfo& device);

}  // namespace lockstep
