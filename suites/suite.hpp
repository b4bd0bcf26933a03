// An operation as the runner checks it: its axes, its buffers and its trials.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/device.hpp"
#include "core/host_array.hpp"
#include "core/steps.hpp"
#include "suites/case.hpp"
#include "suites/kit/axis.hpp"
#include "support/files.hpp"

namespace lockstep {

using HostArrays = std::map<std::string, HostArray>;
using Values = std::map<std::string, Scalar>;

struct BufferSpec {
  enum class Role : u8 { input, output, scratch };

  std::string name;
  Role role;
  ElementType type;
  u64 count;
  u64 offset = 0;               ///< elements by which it is shifted from an aligned address
  std::string overwrites = {};  ///< for an output in place: the input whose memory it shares
  bool is_optional = false;     ///< an output that a user's kernel may leave out

  [[nodiscard]] u64 bytes() const { return saturating_multiply(count, size_of(type)); }
};

/// The memory and run-time values of one run, by the contract's names.
struct Bindings {
  std::map<std::string, Buffer> buffers;
  Values values;
  StepRunner step = run_step;
};

/// What checks need to know about how an implementation works.
struct Layout {
  u64 wg = 1;
  u64 items = 1;
  u64 addition_depth = 0;  ///< the longest chain of additions; 0 assumes a serial sum
  bool is_repeatable = false;
  bool takes_nan = true;
  bool takes_infinity = true;  ///< and with it -0, where no +0 is beside it
  bool is_lockstep = false;  ///< so it follows Lockstep's plan, where the contract leaves a choice
  std::vector<ElementType> flushes_denormals = {};
  std::vector<std::string> omitted_outputs = {};
  bool is_on_checker = false;  ///< where a trial costs a thousand times as much
  std::string title = {};      ///< such as "blur with wg=32 on hip:sim32"
  u8 poison = 0;               ///< the byte that filled the outputs before the run

  [[nodiscard]] u64 tile() const { return saturating_multiply(wg, items); }
};

/// One case, compiled for one device and ready to run any number of times.
struct Implementation {
  std::function<void(const Bindings&)> enqueue;
  Layout layout = {};
  AxisValues resolved = {};  ///< the shape actually used
  std::vector<BufferSpec> scratch = {};
  TimedWork work = {};
  bool has_steps = false;  ///< it runs its work through `Bindings::step`
};

struct Difference {
  std::string buffer;
  u64 index = 0;
  std::string expected;
  std::string actual;
  u64 count = 0;  ///< of wrong items
  // Only a contract's outputs have these.
  std::string coordinates = {};  ///< of `index`, such as "3, 999"
  std::string region = {};       ///< where the wrong items lie
  std::string origin = {};       ///< what gave the expected items, if there is no reference
};

struct Verdict {
  std::optional<Difference> difference = {};
  std::map<std::string, double> metrics = {};
  bool is_telling = true;  ///< false if zeros, or an input left unchanged, would have passed too
};

struct Traffic {
  u64 items;
  u64 bytes;  ///< that the contract must read and write
};

/// One set of inputs, and how to judge the outputs.
struct Trial {
  HostArrays inputs;
  Values values;
  HostArrays expected;
  std::function<Verdict(const Trial&, const HostArrays& outputs, const Layout&)> check;
  std::optional<Traffic> traffic = {};  ///< where it depends on the data
};

/// A trial that is only generated when needed. Among cases that differ only in shape or `impl`,
/// equal keys mean equal trials.
struct TrialRecipe {
  std::string name;
  std::string key;
  std::function<Trial()> make;
  bool follows_its_twin = false;  ///< it is the trial before it, with one item changed
};

/// What a suite needs to run a user's code on the host.
struct HostWork {
  fs::path folder = {};  ///< temporary, and shared by the workers of a run
  double timeout = 0;    ///< in seconds, or 0
  std::function<void()> on_wait = [] {
  };  ///< to be called often, so that the worker is not taken for hung
};

/// Where a case's data comes from.
struct DataSource {
  u64 seed = 0;
  std::optional<HostArray> file = {};  ///< the user's items, in place of generated ones
  /// The user's other arrays by name, such as "values", "offsets" and "primary".
  HostArrays companions = {};
  HostWork host_work = {};
};

/// The group size of an implementation that has no tuning, for `wg=auto`.
inline constexpr u64 untuned_group_size = 256;

/// What checking needs of an operation. The other jobs that a suite may take on, such as tuning or
/// reading files, are the interfaces in suite_jobs.hpp.
class Suite {
 public:
  /// Adds the `impl` axis.
  Suite(std::string name, std::string summary, std::vector<Axis> axes);
  virtual ~Suite() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& summary() const { return summary_; }
  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] const Axis* find_axis(std::string_view name) const;
  /// `impl` and the axes that steer a plan. Cases that differ only in these share their inputs.
  [[nodiscard]] const std::vector<std::string>& variant_axes() const { return variant_axes_; }
  /// Adds an axis that steers some users' kernels, unless it is there. The others hold it at
  /// `auto`, which ids leave out. Call it only while descriptions are being read.
  void add_parameter(const std::string& name, bool takes_words) const;
  /// A case with every axis open.
  [[nodiscard]] Case open_case() const;
  /// Gives each open axis its fallback.
  [[nodiscard]] virtual Case complete(Case partial) const;
  /// Why these values cannot go together, or an empty string. Open axes conflict with nothing.
  [[nodiscard]] virtual std::string conflict(const Case& /*partial*/) const { return ""; }

  /// The contract's buffers.
  [[nodiscard]] virtual std::vector<BufferSpec> buffers(const Case& subject) const = 0;
  /// The first is the case's own data. It is the one timed, and its inputs do not depend on shape.
  [[nodiscard]] virtual std::vector<TrialRecipe> trials(const Case& subject, const Layout& layout,
                                                        const DataSource& source) const = 0;
  /// An input of which one item may take another's value, and the case still be within the
  /// contract. Empty if there is none.
  [[nodiscard]] virtual std::string varied_input(const Case& /*subject*/) const { return "in"; }
  [[nodiscard]] virtual std::vector<std::string> size_axes() const { return {"n"}; }
  /// Whether its sweeps list their sizes like any other axis. If not, `n` follows each shape's
  /// tiles.
  [[nodiscard]] virtual bool lists_its_sizes() const { return false; }
  /// An expression that `conflict` holds cases to, whose numbers hint at the sizes that it allows.
  [[nodiscard]] virtual std::string condition() const { return ""; }
  /// The values that make the operation's counters largest, which the ladder also climbs with.
  [[nodiscard]] virtual AxisValues fullest_counters() const { return {}; }
  [[nodiscard]] virtual Traffic traffic(const Case& subject) const;
  /// The items that a case works through, which decides whether a slow device takes it.
  [[nodiscard]] virtual u64 weight(const Case& subject) const { return subject.count("n"); }
  /// Whether `wg` times `items` is part of the result, so that an output's group is known.
  [[nodiscard]] virtual bool tile_is_in_contract() const { return false; }

 private:
  std::string name_;
  std::string summary_;
  // Parameters are added to suites that everything else only reads.
  mutable std::vector<Axis> axes_;
  mutable std::vector<std::string> variant_axes_ = {"impl"};
};

std::span<const Suite* const> built_in_suites();
/// Those, and then the contracts that have been read.
const std::vector<const Suite*>& all_suites();
const Suite& add_suite(std::unique_ptr<Suite> suite);
/// Throws a UsageError that lists the suites.
const Suite& find_suite(std::string_view name);

}  // namespace lockstep
