// What a user's own operation takes and gives. docs/contracts.md describes the file.
#pragma once

#include "suites/profile.hpp"

namespace lockstep {

/// A function of the user's that runs on the host: a reference or a generator.
struct HostFunction {
  /// A buffer by name if `type` is empty, and otherwise a number of that type.
  struct Argument {
    std::string type;
    std::string text;

    bool operator==(const Argument&) const = default;
  };

  std::string role;  ///< "reference" or "generator"
  fs::path source;
  std::string name;
  std::vector<Argument> arguments = {};  ///< of a function in C or C++

  [[nodiscard]] bool is_python() const { return source.extension() == ".py"; }
  bool operator==(const HostFunction&) const = default;
};

/// A buffer in one case.
struct ArraySpec {
  std::string name;
  ElementType type;
  std::vector<u64> shape;

  [[nodiscard]] u64 count() const;
};

struct ContractBuffer {
  std::string name;
  std::string type;                ///< a type, or an axis that names one
  std::vector<std::string> shape;  ///< expressions
  std::optional<std::pair<long double, long double>> range = {};
  std::optional<double> tolerance = {};

  [[nodiscard]] ArraySpec in(const Case& subject) const;
  bool operator==(const ContractBuffer&) const = default;
};

struct Contract {
  std::string name;
  std::vector<AxisList> axes;
  std::vector<AxisList> bench;  ///< for every axis
  std::string where;
  std::vector<ContractBuffer> inputs;
  std::vector<ContractBuffer> outputs;
  std::optional<HostFunction> generator;
  std::optional<HostFunction> reference;
  std::string bytes;
  std::string flops;

  /// Null if there is none.
  [[nodiscard]] const ContractBuffer* find_input(const std::string& wanted) const;
  /// The names of the inputs and then of the outputs, each once.
  [[nodiscard]] std::vector<std::string> buffer_names() const;
  /// Whether the shape of some buffer depends on this axis.
  [[nodiscard]] bool is_size(const std::string& axis) const;
  /// The axes with the values that each accepts.
  [[nodiscard]] std::vector<Axis> make_axes() const;
  bool operator==(const Contract&) const = default;
};

/// `folder` holds the file that `json` is from. Throws a UsageError that names the file and the
/// key.
Contract read_contract(const JsonView& json, const fs::path& folder);

/// The values of an axis or a parameter, with ranges expanded. They are counts if they all can be.
std::vector<std::string> read_axis_values(const std::string& name, const JsonView& list);

}  // namespace lockstep
