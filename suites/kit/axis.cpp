#include "suites/kit/axis.hpp"

#include <fmt/format.h>

#include <charconv>
#include <unordered_set>

#include "core/launch.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

constexpr u64 too_large = ~u64{0};

u64 parse_digits(std::string_view digits, std::string_view whole) {
  if (!is_digits(digits)) throw UsageError(fmt::format("'{}' is not a count", whole));
  u64 value = too_large;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

u64 parse_term(std::string_view term, std::string_view whole) {
  if (term.starts_with("2^")) {
    const u64 exponent = parse_digits(term.substr(2), whole);
    return exponent < 64 ? u64{1} << exponent : too_large;
  }
  const size_t unit = term.empty() ? std::string::npos : std::string("kmgKMG").find(term.back());
  if (unit == std::string::npos) return parse_digits(term, whole);
  return saturating_multiply(parse_digits(term.substr(0, term.size() - 1), whole),
                             u64{1} << (10 * (unit % 3 + 1)));
}

/// "a..b" doubles; "a..b:step" and nvbench's "a:b" and "a:b:step" add.
std::vector<u64> parse_range(std::string_view text) {
  const size_t dots = text.find("..");
  std::string colons(text);
  if (dots != std::string_view::npos) colons.replace(dots, 2, ":");
  const auto parts = split(colons, ':');
  if (parts.size() == 1) return {parse_count(text)};
  const u64 first = parse_count(parts[0]);
  const u64 last = parse_count(parts[1]);
  const u64 step = parts.size() > 2 ? parse_count(parts[2]) : 1;
  const bool doubles = dots != std::string_view::npos && parts.size() == 2;
  if (parts.size() > 3 || first > last || step == 0) {
    throw UsageError(fmt::format("'{}' is not an ascending range", text));
  }
  if (!doubles && (last - first) / step >= most_cases) {
    throw UsageError(fmt::format("'{}' has more than {} values", text, most_cases));
  }
  std::vector<u64> values;
  for (u64 value = first; value <= last;) {
    values.push_back(value);
    value = saturating_add(value, doubles ? std::max<u64>(value, 1) : step);
  }
  return values;
}

std::vector<std::string> expand(const Axis& axis, const std::string& item) {
  if (contains(axis.words, item) || (axis.kind == Axis::Kind::name && !item.empty())) return {item};
  if (axis.kind == Axis::Kind::number && parse_number(item)) return {lower_case(item)};
  if (axis.kind == Axis::Kind::amount && !is_digits(item) && parse_number(item))
    return {lower_case(item)};
  const auto parts = split(lower_case(item), ':');
  const auto is_number = [](const std::string& part) { return parse_number(part).has_value(); };
  if (axis.kind == Axis::Kind::numbers && std::all_of(parts.begin(), parts.end(), is_number))
    return {lower_case(item)};
  if (axis.kind == Axis::Kind::extent && has_text(item, "x")) return {Extent::parse(item).text()};
  if (axis.kind != Axis::Kind::count && axis.kind != Axis::Kind::extent &&
      axis.kind != Axis::Kind::amount) {
    throw UsageError(fmt::format("'{}' is unknown", item));
  }
  std::vector<std::string> values;
  for (const u64 value : parse_range(item)) {
    if (value < axis.lowest || value > axis.highest) {
      throw UsageError(fmt::format("{} is out of range", value));
    }
    values.push_back(std::to_string(value));
  }
  return values;
}

std::vector<std::string> split_list(std::string_view list) {
  list = trim(list);
  if (list.starts_with('[') && list.ends_with(']')) list = list.substr(1, list.size() - 2);
  auto items = split(list, ',');
  for (auto& item : items) item = trim(item);
  return items;
}

}  // namespace

u64 parse_count(std::string_view text) {
  text = trim(text);
  const size_t sign = text.find_first_of("+-");
  u64 value = parse_term(text.substr(0, sign), text);
  if (sign != std::string_view::npos && value != too_large) {
    const u64 other = parse_term(text.substr(sign + 1), text);
    if (text[sign] == '-' && other > value) throw UsageError(fmt::format("'{}' is negative", text));
    value = text[sign] == '+' ? saturating_add(value, other) : value - other;
  }
  if (value == too_large) throw UsageError(fmt::format("'{}' does not fit 64 bits", text));
  return value;
}

Axis Axis::of_words(std::string name, std::string help, std::vector<std::string> words) {
  std::string fallback = words.at(0);
  return {std::move(name), std::move(help), Kind::word, std::move(words), std::move(fallback)};
}

Axis Axis::of_counts(std::string name, std::string help, u64 fallback, u64 lowest, u64 highest) {
  return {std::move(name),          std::move(help), Kind::count, {},
          std::to_string(fallback), lowest,          highest};
}

Axis Axis::of_counts_or(std::string word, std::string name, std::string help, u64 lowest,
                        u64 highest) {
  return {std::move(name), std::move(help), Kind::count, {word}, std::move(word), lowest, highest};
}

Axis Axis::steering() const {
  Axis axis = *this;
  axis.steers_plan = true;
  return axis;
}

Axis Axis::tacit() const {
  Axis axis = *this;
  axis.is_tacit = true;
  return axis;
}

Axis Axis::opt_in() const {
  Axis axis = tacit();
  axis.is_opt_in = true;
  return axis;
}

std::string Axis::describe_values() const {
  std::vector<std::string> parts = words;
  if (kind == Kind::count || kind == Kind::extent) {
    parts.push_back(highest >= u64{1} << 59U ? fmt::format("a count from {}", lowest)
                                             : fmt::format("{} to {}", lowest, highest));
  }
  if (kind == Kind::extent) parts.emplace_back("a shape such as 16x4");
  if (kind == Kind::number || kind == Kind::amount) parts.emplace_back("a number");
  if (kind == Kind::numbers) parts.emplace_back("numbers such as 2:5:9");
  if (kind == Kind::name)
    parts.emplace_back(name == "impl" ? "a loaded kernel or plug-in" : "a word");
  return join(parts, ", ");
}

std::vector<std::string> Axis::parse(std::string_view list) const {
  std::vector<std::string> values;
  std::unordered_set<std::string> seen;
  try {
    for (const auto& item : split_list(list)) {
      for (auto& value : expand(*this, item)) {
        if (seen.insert(value).second) values.push_back(std::move(value));
      }
    }
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("axis {}: {}; valid: {}", name, error.what(), describe_values()));
  }
  return values;
}

AxisRequest AxisRequest::parse(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    throw UsageError(fmt::format("-a takes AXIS=VALUES, such as n=1000,2^20, not '{}'", text));
  }
  AxisRequest request{std::string(trim(text.substr(0, equals))),
                      split_list(text.substr(equals + 1))};
  constexpr std::string_view exponents = "[pow2]";
  if (!request.name.ends_with(exponents)) return request;
  request.name.resize(request.name.size() - exponents.size());
  std::vector<std::string> powers;
  for (const auto& item : request.items) {
    for (const u64 exponent : parse_range(item)) powers.push_back(fmt::format("2^{}", exponent));
  }
  request.items = powers;
  return request;
}

}  // namespace lockstep
