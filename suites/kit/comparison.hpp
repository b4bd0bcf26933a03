// When two results count as equal.
#pragma once

#include <mutex>

#include "suites/suite.hpp"

namespace lockstep {

/// Gathers wrong items from several threads, and keeps the first.
class DifferenceLog {
 public:
  explicit DifferenceLog(std::string buffer) : buffer_(std::move(buffer)) {}

  /// `count` wrong items, of which the first is at `index`.
  void add(u64 index, std::string expected, std::string actual, u64 count);
  [[nodiscard]] const std::optional<Difference>& first() const { return first_; }

 private:
  std::string buffer_;
  std::mutex mutex_;
  std::optional<Difference> first_;
};

/// Bit for bit.
std::optional<Difference> compare_bits(const std::string& buffer, const HostArray& expected,
                                       const HostArray& actual);

/// A `Trial::check` that holds each expected output to its bits.
Verdict check_bits(const Trial& trial, const HostArrays& outputs, const Layout& layout);

/// The first item of [begin, end) that no longer holds the poison.
std::optional<Difference> find_written(const std::string& buffer, const HostArray& items, u64 begin,
                                       u64 end, const Layout& layout);

/// A `Trial::check` for outputs that are longer than their results. Lockstep's own kernels must
/// leave the rest alone.
Verdict check_beginnings(const Trial& trial, const HostArrays& outputs, const Layout& layout);

/// A `Trial::check` for results of arithmetic: any NaN equals any NaN, zeros of either sign are
/// equal, and so are denormals on a device that flushes them.
Verdict check_arithmetic(const Trial& trial, const HostArrays& outputs, const Layout& layout);

}  // namespace lockstep
