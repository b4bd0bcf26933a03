#pragma once

#include "suites/suite.hpp"

namespace lockstep {

/// Arrays that one worker computed and the others of the run need too, kept as files in the run's
/// temporary folder. So a reference runs once for each trial, on any number of devices.
class TrialStore {
 public:
  struct Entry {
    HostArrays arrays;
    std::string origin = {};  ///< who computed them
  };

  explicit TrialStore(HostWork work) : work_(std::move(work)) {}

  /// Holds off other workers that ask for the same key, until the result is destroyed.
  [[nodiscard]] Descriptor lock(const std::string& key) const;
  /// Its place in the folder, for a caller that keeps a file of its own.
  [[nodiscard]] fs::path path_of(const std::string& key) const;
  [[nodiscard]] bool has(const std::string& key) const;
  /// The entry, which `make` gives if no worker has yet. If it `may_be_made_again`, it is not kept
  /// where that would crowd the disk.
  Entry get(const std::string& key, bool may_be_made_again,
            const std::function<Entry()>& make) const;

 private:
  HostWork work_;
};

/// Fills `items` from a file of exactly their size.
void read_items(const fs::path& file, const HostArray& items);

}  // namespace lockstep
