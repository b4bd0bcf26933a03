// How to build and launch a user's kernels. Sizes are expressions of the axes.
#pragma once

#include "runner/providers/scope.hpp"

namespace lockstep {

struct KernelDescription {
  struct Argument {
    /// "" for a buffer or value that `text` names, "local" for bytes of local memory, else a type.
    std::string kind;
    std::string text;
  };
  struct Step {
    std::string kernel;
    std::vector<std::string> groups;
    std::vector<std::string> group_size;
    std::vector<Argument> arguments;
    std::string shared_bytes = "0";
    std::string condition = "1";
  };
  struct Scratch {
    std::string name;
    std::string type;  ///< a type, or an axis that names one
    std::string count;
  };

  const Suite* suite = nullptr;
  Language language = Language::none;
  std::vector<std::string> sources;
  std::vector<fs::path> include_paths;
  std::string options;
  bool has_prelude = false;  ///< T, WG, OP and the suite's other parameters
  AxisValues defines;
  std::vector<Scratch> scratch;
  std::vector<Step> steps;
  std::string addition_depth = "0";
  bool takes_infinity = true;
  Scope scope;
};

/// Reads a JSON description, or makes one for each suite that a single `.cl` or `.hip` file has a
/// kernel for. Everything that can be checked without a device is checked here, and throws a
/// UsageError.
std::vector<KernelDescription> describe_kernels(const fs::path& path);

}  // namespace lockstep
