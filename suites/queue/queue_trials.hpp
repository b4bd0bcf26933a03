// Seeded sequences of appends and pops, and the model that they are checked against.
#pragma once

#include "suites/suite.hpp"

namespace lockstep {

/// An append of `append` records from `first` on, then a pop of `pop` that is written from `at` on.
struct QueueRound {
  u64 first;
  u64 append;
  u64 pop;
  u64 at;
};

/// A trial's values hold its rounds, as "first_0", "append_0" and so on.
std::optional<QueueRound> queue_round(const Values& values, size_t number);
Values queue_values(std::span<const QueueRound> rounds, u64 limit);

u64 queue_capacity(const Case& subject);
std::vector<TrialRecipe> queue_trials(const Case& subject, const DataSource& source);

}  // namespace lockstep
