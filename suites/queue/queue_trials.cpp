#include "suites/queue/queue_trials.hpp"

#include <fmt/format.h>

#include "reference/queue.hpp"
#include "suites/kit/comparison.hpp"
#include "suites/kit/data.hpp"
#include "suites/kit/suite_support.hpp"
#include "support/random.hpp"

namespace lockstep {
namespace {

constexpr u64 digest_words = 8;
const reference::Queue sizing;

constexpr std::array<std::pair<const char*, u64 QueueRound::*>, 4> round_fields = {
    {{"first", &QueueRound::first},
     {"append", &QueueRound::append},
     {"pop", &QueueRound::pop},
     {"at", &QueueRound::at}}};

/// What a round is meant to provoke.
enum class Aim : u8 { even_share, exactly_full, overflow, underflow };

u32 size_at(const HostArray& digests, u64 record) {
  return sizing.derived_size({0, {digests.as<u32>()[record * digest_words]}});
}

std::vector<QueueRound> write_rounds(const Case& subject, const HostArray& digests, u64 limit,
                                     Aim first_aim, u64 seed) {
  const u64 n = subject.count("n");
  const u64 count = subject.count("rounds");
  const u64 capacity = queue_capacity(subject);
  Random random(seed);
  std::vector<QueueRound> rounds;
  u64 next = 0;
  u64 held = 0;
  u64 popped = 0;
  for (u64 left = count; left > 0; --left) {
    const bool is_even = left == count || first_aim == Aim::even_share;
    const Aim aim = is_even ? first_aim : static_cast<Aim>(random.below(4));
    const bool fills = aim == Aim::exactly_full || aim == Aim::overflow;
    const u64 goal = aim == Aim::overflow ? capacity + 1 + random.below(capacity + 1) : capacity;
    QueueRound round{next, 0, 0, popped};
    for (const u64 end = next + (n - next) / left; fills ? next < n && held < goal : next < end;
         ++next) {
      held += size_at(digests, next) < limit ? 1 : 0;
    }
    round.append = next - round.first;
    held = std::min(held, capacity);
    // The last pop takes what is left, so that every record is seen.
    round.pop = left == 1 || random.below(4) == 0 ? held : random.below(held + 1);
    if (aim == Aim::underflow && (left > 1 || count == 1)) round.pop = held + 1;
    const u64 taken = round.pop <= held ? round.pop : 0;
    held -= taken;
    popped += taken;
    rounds.push_back(round);
  }
  return rounds;
}

/// Which records an append keeps, and in what order, is free. So the model knows only the append
/// that each place was filled by, and a pop may take any unseen records of those appends.
class Model {
 public:
  Model(const Trial& trial, const HostArrays& outputs, u64 capacity)
      : digests_(trial.inputs.at("in")),
        ids_(trial.inputs.at("ids").as<u32>()),
        limit_(trial.values.at("limit").bits),
        outputs_(outputs),
        capacity_(capacity),
        round_of_(ids_.size(), unavailable) {}

  std::optional<Difference> play(const QueueRound& round, u8 number) {
    for (u64 record = round.first; record < round.first + round.append; ++record) {
      if (size_at(digests_, record) >= limit_) continue;
      round_of_[record] = number;
      if (places_.size() < capacity_) {
        places_.push_back(number);
      } else {
        ++dropped_;
      }
    }
    const u64 taken = round.pop <= places_.size() ? round.pop : 0;
    std::array<u64, unavailable + 1> due{};
    for (u64 left = taken; left > 0; --left, places_.pop_back()) ++due.at(places_.back());
    const std::array<u64, 3> status = {taken, places_.size(), dropped_};
    for (u64 field = 0; field < status.size(); ++field) {
      if (auto wrong = differs("status", u64{3} * number + field, status.at(field))) return wrong;
    }
    for (popped_ = round.at; popped_ < round.at + taken; ++popped_) {
      if (auto wrong = take(due)) return wrong;
    }
    return std::nullopt;
  }

  [[nodiscard]] u64 popped() const { return popped_; }

 private:
  static constexpr u8 unavailable = 255;

  [[nodiscard]] std::optional<Difference> differs(const std::string& buffer, u64 index,
                                                  u64 expected) const {
    const u32 actual = outputs_.at(buffer).as<u32>()[index];
    if (actual == expected) return std::nullopt;
    return Difference{buffer, index, std::to_string(expected), std::to_string(actual), 1};
  }

  std::optional<Difference> take(std::span<u64> due) {
    const u32 id = outputs_.at("out").as<u32>()[popped_];
    const u64 record = id ^ ids_[0];
    if (record >= ids_.size() || due[round_of_[record]] == 0) {
      return Difference{"out", popped_, "the id of one of the last records, not yet popped",
                        std::to_string(id), 1};
    }
    --due[std::exchange(round_of_[record], unavailable)];
    for (u64 word = 0; word < digest_words; ++word) {
      const u32 expected = digests_.as<u32>()[record * digest_words + word];
      if (auto wrong = differs("out_digests", popped_ * digest_words + word, expected))
        return wrong;
    }
    return differs("out_sizes", popped_, size_at(digests_, record));
  }

  const HostArray& digests_;
  std::span<const u32> ids_;
  u64 limit_;
  const HostArrays& outputs_;
  u64 capacity_;
  std::vector<u8> round_of_;  ///< for each record
  std::vector<u8> places_;    ///< the round that filled each
  u64 dropped_ = 0;
  u64 popped_ = 0;
};

Verdict check_rounds(u64 capacity, const Trial& trial, const HostArrays& outputs,
                     const Layout& layout) {
  Model model(trial, outputs, capacity);
  for (u8 number = 0; const auto round = queue_round(trial.values, number); ++number) {
    if (auto wrong = model.play(*round, number)) return {wrong};
  }
  for (const auto& [name, words] :
       {std::pair{"out", u64{1}}, {"out_digests", digest_words}, {"out_sizes", 1}}) {
    const HostArray& items = outputs.at(name);
    if (auto written = find_written(name, items, model.popped() * words, items.size(), layout))
      return {written};
  }
  return {};
}

Trial make_trial(const Case& subject, Aim aim, const DataSource& source) {
  const u64 n = subject.count("n");
  const u64 seed = source.seed + static_cast<u64>(aim);
  const HostArray digests =
      source.file ? source.file->slice(0, n * digest_words)
                  : generate(subject["data"], ElementType::u32, n * digest_words, seed);
  // A file's records are known by their numbers.
  const u64 scramble = source.file ? 0 : random_at(seed, n);
  const HostArray ids = tabulate(
      ElementType::u32, n, [&]<class T>(T, u64 record) { return convert<T>(record ^ scramble); });
  u64 limit = sizing.base + static_cast<u64>(share_of(subject, "keep") * (sizing.mask + 1.0));
  // One record lies on the limit, which it does not meet.
  if (aim == Aim::underflow && n > 0) limit = size_at(digests, n / 2);
  const auto rounds = write_rounds(subject, digests, limit, aim, seed + n);
  Trial trial{{{"in", digests}, {"ids", ids}},
              queue_values(rounds, limit),
              {},
              std::bind_front(check_rounds, queue_capacity(subject))};
  // A record is read once. One that is kept is also stored, loaded and written with its size.
  constexpr u64 record_bytes = (digest_words + 1) * sizeof(u32);
  trial.traffic = {n, n * record_bytes + (rounds.back().at + rounds.back().pop) *
                                             (3 * record_bytes + sizeof(u32))};
  return trial;
}

}  // namespace

std::optional<QueueRound> queue_round(const Values& values, size_t number) {
  QueueRound round{};
  for (const auto& [name, field] : round_fields) {
    const auto value = values.find(fmt::format("{}_{}", name, number));
    if (value == values.end()) return std::nullopt;
    round.*field = value->second.bits;
  }
  return round;
}

Values queue_values(std::span<const QueueRound> rounds, u64 limit) {
  Values values = {{"limit", {ElementType::u64, limit}}};
  for (size_t number = 0; number < rounds.size(); ++number) {
    for (const auto& [name, field] : round_fields) {
      values[fmt::format("{}_{}", name, number)] = {ElementType::u64, rounds[number].*field};
    }
  }
  return values;
}

u64 queue_capacity(const Case& subject) {
  return subject.fixes("capacity") ? subject.count("capacity") : subject.count("n") / 4 + 1;
}

std::vector<TrialRecipe> queue_trials(const Case& subject, const DataSource& source) {
  constexpr std::array names = {"even appends", "an exactly full queue", "overflow", "underflow"};
  const size_t count = subject.count("n") <= 1 << 20 ? names.size() : 1;
  std::vector<TrialRecipe> recipes;
  for (size_t aim = 0; aim < count; ++aim) {
    const auto make = [=] { return make_trial(subject, static_cast<Aim>(aim), source); };
    recipes.push_back({names.at(aim), "", make});
  }
  return recipes;
}

}  // namespace lockstep
