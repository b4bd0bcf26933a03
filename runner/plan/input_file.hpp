// `--input`: which cases read the file, and how.
#pragma once

#include "formats/array_file.hpp"
#include "runner/plan/plan.hpp"

namespace lockstep {

/// The user's file, which is read once.
class InputFile {
 public:
  InputFile(std::string name, std::string column)
      : name_(std::move(name)), column_(std::move(column)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The file as `suite` reads it. `type` is the case's, if it has one.
  const LoadedArray& load(const Suite& suite, std::optional<ElementType> type);
  const LoadedArray& load(const Case& subject);

 private:
  std::string name_;
  std::string column_;
  std::optional<ArrayFile> file_;
  std::map<std::optional<ElementType>, LoadedArray> loaded_;  ///< by the type that was asked for
};

/// Under which name a case finds the file among a worker's arrays.
inline std::string input_name(const Case& subject) { return subject.suite + "/" + subject["type"]; }

/// Points the request's cases at the file, which decides `type` and `n` unless they are given. If
/// some sweeps name `data=file`, the others are left as they are. Returns warnings.
std::vector<std::string> plan_for_input(InputFile& input, PlanRequest& request);

}  // namespace lockstep
