// `--input NAME=FILE`, which gives an input of a contract from a .npy file.
#pragma once

#include "formats/npy.hpp"
#include "runner/plan/plan.hpp"

namespace lockstep {

class ContractInputs {
 public:
  /// Keeps only the contracts' sweeps. A file decides the axes that its buffer's type and shape
  /// name, unless they are given.
  ContractInputs(const std::vector<std::string>& arguments, PlanRequest& request);

  /// Leaves out the cases whose shapes the files do not have. Throws a UsageError if that is all of
  /// them, or if a value does not fit its buffer.
  void fit(Plan& plan) const;
  [[nodiscard]] HostArrays arrays() const;

 private:
  struct File {
    std::string path;
    ShapedArray array;
  };

  /// Why the files do not suit the case, or an empty string.
  [[nodiscard]] std::string misfit(const Case& subject) const;

  std::map<std::string, File> files_;  ///< by buffer
};

}  // namespace lockstep
