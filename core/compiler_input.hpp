// From a ProgramSource to what a compiler is given.
//
// The text holds the prelude, the parameters and the source files. Lockstep's own kernel files are
// written out in place, so that the library needs no files at run time. A user's includes are left
// to the compiler, which is pointed at copies of the headers (see header_copies.hpp).
#pragma once

#include <memory>

#include "core/device.hpp"
#include "core/header_copies.hpp"

namespace lockstep {

struct CompilerInput {
  std::string text;
  std::vector<std::string> options = {};
  /// The compiler may read files that the digest does not cover, such as a system header. Nothing
  /// that was kept from such a build can be trusted later.
  bool reads_unknown_files = false;
  std::shared_ptr<const HeaderCopies> headers = {};  ///< null if the user gave no file

  /// Of the text and the options, and so of every header that was copied.
  [[nodiscard]] std::string digest() const;
  /// The text and then each of the user's headers, to search for names in.
  [[nodiscard]] std::string all_text() const;
};

CompilerInput prepare_source(const ProgramSource& source, const DeviceInfo& device,
                             const DeviceOptions& options = {});

}  // namespace lockstep
