// How to build and launch a user's kernels. Sizes are expressions of the axes.
#pragma once

#include <set>
#include <variant>

#include "core/checking_device.hpp"
#include "core/include_scan.hpp"
#include "runner/providers/scope.hpp"

namespace lockstep {

struct KernelDescription {
  struct Argument {
    /// "" for a buffer or value that `text` names, "local" for bytes of local memory, else a type.
    std::string kind;
    std::string text;
  };
  struct LaunchStep {
    std::string kernel;
    std::vector<std::string> groups;
    std::vector<std::string> group_size;
    std::vector<Argument> arguments;
    std::string shared_bytes = "0";
  };
  struct FillStep {
    std::string buffer;
    std::string value;  ///< a number, a value's name, or an expression
  };
  /// Of as many items as both buffers have.
  struct CopyStep {
    std::string from;
    std::string to;
  };
  struct Step;
  struct LoopStep {
    std::string variable;
    std::string first;
    std::string last;
    std::vector<Step> body;
  };
  struct Step {
    std::variant<FillStep, CopyStep, LoopStep, LaunchStep> action;
    std::string condition = "1";
  };
  struct Scratch {
    std::string name;
    std::string type;  ///< a type, or an axis that names one
    std::string count;
  };

  const Suite* suite = nullptr;
  fs::path contract_file;  ///< if the suite is a contract that stands in a file of its own
  Language language = Language::none;
  std::vector<std::string> sources;
  std::vector<fs::path> include_paths;
  std::vector<std::string> stub_includes;
  std::string options;
  bool has_prelude = false;  ///< T, WG, OP and the suite's other parameters
  AxisValues defines;
  std::vector<Scratch> scratch;
  std::vector<Step> steps;
  std::set<std::string> used_buffers;  ///< that any step names
  std::vector<Waiver> waivers;
  std::string addition_depth = "0";
  bool takes_infinity = true;
  Scope scope;
};

/// The sources and the headers that they may include, with these further build options.
IncludeScan files_of(const KernelDescription& description, const std::string& build_options = "");

/// Makes a contract's file, or the contract of a description, one of `all_suites`.
const Suite& suite_of_file(const fs::path& path);

/// By its extension.
Language language_of(const fs::path& source);

/// Reads a JSON description, or makes one for each suite that a single `.cl` or `.hip` file has a
/// kernel for. Everything that can be checked without a device is checked here, and throws a
/// UsageError.
std::vector<KernelDescription> describe_kernels(const fs::path& path);

}  // namespace lockstep
