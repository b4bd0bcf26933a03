// What `apply` takes beside `--input`: values, offsets and primary indices.
#pragma once

#include "formats/array_file.hpp"
#include "suites/suite.hpp"

namespace lockstep {

struct Companions {
  std::string values;  ///< a file
  std::string values_column;
  std::string values_type;    ///< as `-a values=` gave it, or empty
  std::string values_output;  ///< a file. Without `values`, those are the positions
  std::string offsets;        ///< a file
  std::vector<u64> primary;
};

/// As DataSource has them, for this input. Values keep their file's type. Warnings
/// are added to `warnings`.
HostArrays load_companions(const Companions& given, const LoadedArray& input,
                           std::vector<std::string>& warnings);

}  // namespace lockstep
