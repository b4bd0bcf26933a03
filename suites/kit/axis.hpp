#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/element_type.hpp"

namespace lockstep {

/// A dimension of a sweep, and the values that it accepts.
struct Axis {
  /// An `amount` is a count or range of counts, or any other number.
  enum class Kind : u8 { word, count, extent, number, numbers, name, amount };

  std::string name;
  std::string help;
  Kind kind = Kind::word;
  std::vector<std::string> words = {};  ///< accepted whatever the kind, such as "auto"
  std::string fallback = {};            ///< the value when nothing names one
  u64 lowest = 0;
  u64 highest = ~u64{0};
  bool steers_plan = false;  ///< chooses how the result is computed, and not what it is
  /// Ids leave it out at its fallback, so that they stay what they were before the suite had it.
  bool is_tacit = false;
  /// Its other values change the contract, so a user's kernel or plug-in gets them only if it asks.
  bool is_opt_in = false;
  /// Neither the ladder nor shrinking tries a value that nobody named.
  bool is_listed_only = false;

  /// The first word is the fallback.
  static Axis of_words(std::string name, std::string help, std::vector<std::string> words);
  static Axis of_counts(std::string name, std::string help, u64 fallback, u64 lowest, u64 highest);
  /// The word is the fallback.
  static Axis of_counts_or(std::string word, std::string name, std::string help, u64 lowest,
                           u64 highest);

  [[nodiscard]] Axis steering() const;
  [[nodiscard]] Axis tacit() const;
  /// And tacit.
  [[nodiscard]] Axis opt_in() const;

  /// Whether a description added it.
  [[nodiscard]] bool is_parameter() const { return steers_plan && is_listed_only; }
  [[nodiscard]] std::string describe_values() const;
  /// Expands "64,96", "2^10..2^28", "1..64:1" or nvbench's "[1:64:2]" into values in their one
  /// spelling. Throws a UsageError that lists the valid ones.
  [[nodiscard]] std::vector<std::string> parse(std::string_view list) const;
};

/// `-a NAME=VALUES`, not yet matched to a suite.
struct AxisRequest {
  std::string name;
  std::vector<std::string> items;  ///< each a value or a range

  static AxisRequest parse(std::string_view text);
};

/// Reads "1000", "2^20", "16M" or "2^32+5". K, M and G are powers of 1024.
u64 parse_count(std::string_view text);

inline constexpr u64 most_cases = 10'000'000;

}  // namespace lockstep
