#pragma once

#include <list>
#include <memory>

#include "suites/suite.hpp"

namespace lockstep {

/// The most recent trials, so that shapes and peers share inputs and expected results.
class TrialCache {
 public:
  std::shared_ptr<const Trial> get(const std::string& problem, const TrialRecipe& recipe,
                                   u64 bytes_each) {
    std::string key = problem + "/" + recipe.name + "/" + recipe.key;
    const auto found = std::find_if(trials_.begin(), trials_.end(),
                                    [&](const auto& entry) { return entry.first == key; });
    if (found != trials_.end()) {
      trials_.splice(trials_.begin(), trials_, found);
      return found->second;
    }
    // Room is made first: the check of a case's memory allows for two trials at once.
    constexpr u64 small = 16 << 20;
    if (problem != problem_) trials_.clear();
    trials_.resize(std::min<size_t>(trials_.size(), bytes_each > small ? 1 : 15));
    problem_ = problem;
    return trials_.emplace_front(std::move(key), std::make_shared<Trial>(recipe.make())).second;
  }

 private:
  std::string problem_;
  std::list<std::pair<std::string, std::shared_ptr<const Trial>>> trials_;
};

}  // namespace lockstep
