#include "suites/kit/comparison.hpp"

#include <fmt/format.h>

#include <cmath>

#include "support/parallel.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

template <class Equivalent>
std::optional<Difference> compare(const std::string& buffer, const HostArray& expected,
                                  const HostArray& actual, const Equivalent& are_equivalent) {
  if (expected.type() != actual.type() || expected.size() != actual.size()) {
    throw Error("the expected and actual '" + buffer + "' differ in type or size");
  }
  DifferenceLog log(buffer);
  for_each_chunk(expected.size(), [&](u64 begin, u64 end) {
    if (as_text(expected.slice(begin, end - begin).bytes()) ==
        as_text(actual.slice(begin, end - begin).bytes())) {
      return;
    }
    u64 first = end;
    u64 count = 0;
    for (u64 index = begin; index < end; ++index) {
      const Scalar wanted = expected.at(index);
      const Scalar found = actual.at(index);
      if (wanted == found || are_equivalent(wanted, found)) continue;
      first = std::min(first, index);
      ++count;
    }
    if (count == 0) return;
    const bool look_alike = expected.at(first).text() == actual.at(first).text();
    const auto show = [&](Scalar value) {
      return look_alike ? fmt::format("{} ({:#x})", value.text(), value.bits) : value.text();
    };
    log.add(first, show(expected.at(first)), show(actual.at(first)), count);
  });
  return log.first();
}

}  // namespace

void DifferenceLog::add(u64 index, std::string expected, std::string actual, u64 count) {
  const std::lock_guard lock(mutex_);
  const u64 total = count + (first_ ? first_->count : 0);
  if (!first_ || index < first_->index) {
    first_ = Difference{buffer_, index, std::move(expected), std::move(actual)};
  }
  first_->count = total;
}

std::optional<Difference> compare_bits(const std::string& buffer, const HostArray& expected,
                                       const HostArray& actual) {
  return compare(buffer, expected, actual, [](Scalar, Scalar) { return false; });
}

Verdict check_bits(const Trial& trial, const HostArrays& outputs, const Layout& /*layout*/) {
  for (const auto& [name, expected] : trial.expected) {
    if (auto difference = compare_bits(name, expected, outputs.at(name))) return {difference};
  }
  return {};
}

std::optional<Difference> find_written(const std::string& buffer, const HostArray& items, u64 begin,
                                       u64 end, const Layout& layout) {
  const size_t byte = as_text(items.slice(begin, end - begin).bytes())
                          .find_first_not_of(static_cast<char>(layout.poison));
  if (byte == std::string_view::npos) return std::nullopt;
  const u64 index = begin + byte / size_of(items.type());
  return Difference{buffer, index, "nothing to be written there", items.at(index).text(), 1};
}

Verdict check_beginnings(const Trial& trial, const HostArrays& outputs, const Layout& layout) {
  for (const auto& [name, expected] : trial.expected) {
    const HostArray& actual = outputs.at(name);
    auto difference = compare_bits(name, expected, actual.slice(0, expected.size()));
    if (!difference && layout.is_lockstep)
      difference = find_written(name, actual, expected.size(), actual.size(), layout);
    if (difference) return {difference};
  }
  return {};
}

Verdict check_arithmetic(const Trial& trial, const HostArrays& outputs, const Layout& layout) {
  for (const auto& [name, expected] : trial.expected) {
    const ElementType type = expected.type();
    const bool flushes = contains(layout.flushes_denormals, type);
    const auto is_zero = [&](long double value) {
      return value == 0 || (flushes && std::fabs(value) < float_format(type).smallest_normal);
    };
    const auto difference = compare(name, expected, outputs.at(name), [&](Scalar a, Scalar b) {
      return is_float(type) && ((std::isnan(a.number()) && std::isnan(b.number())) ||
                                (is_zero(a.number()) && is_zero(b.number())));
    });
    if (difference) return {difference};
  }
  return {};
}

}  // namespace lockstep
