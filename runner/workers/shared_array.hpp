// Arrays that the parent reads once and lends to its workers. So a pipe can be an input, a table is
// parsed once, and no worker sees another version of the file.
#pragma once

#include <vector>

#include "core/host_array.hpp"
#include "support/files.hpp"

namespace lockstep {

struct SharedArray {
  std::string path;  ///< of the parent's file in memory
  ElementType type = ElementType::u8;
  u64 count = 0;

  /// The items stay mapped for as long as the process lives.
  [[nodiscard]] HostArray map() const;
};

/// The parent's side. The arrays last as long as this object.
class ArrayLender {
 public:
  SharedArray lend(const HostArray& items);

 private:
  std::vector<std::shared_ptr<Descriptor>> files_;
};

}  // namespace lockstep
