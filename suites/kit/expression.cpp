#include "suites/kit/expression.hpp"

#include <fmt/format.h>

#include <bit>
#include <cctype>

#include "core/scalar.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// Recursive descent, evaluating as it reads. Steps may be negative, as in "n - 1 + wg".
class Evaluator {
 public:
  Evaluator(std::string_view text, const Case& subject, bool is_live = true)
      : text_(text), rest_(text), subject_(subject), is_live_(is_live) {}

  u64 count() {
    const i64 value = result();
    if (value < 0) undefined("the result is negative");
    return static_cast<u64>(value);
  }

  i64 result() {
    constexpr size_t longest = 1000;  // which also bounds the recursion
    if (text_.size() > longest) fail("it is longer than 1000 characters");
    const i64 value = choice();
    if (!trim(rest_).empty()) fail(fmt::format("unexpected '{}'", trim(rest_)));
    return value;
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    throw UsageError(fmt::format("in \"{:.80}\": {}", text_, problem));
  }

  void undefined(const std::string& problem) const {
    if (is_live_) throw UndefinedValue(fmt::format("in \"{:.80}\": {}", text_, problem));
  }

  /// Reads an operand whose value counts only if `is_used`, as in "n > 0 && log2(n) < 8".
  i64 used_if(bool is_used, i64 (Evaluator::*read)()) {
    const bool was_live = std::exchange(is_live_, is_live_ && is_used);
    const i64 value = (this->*read)();
    is_live_ = was_live;
    return value;
  }

  bool take(std::string_view symbol) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) fail(fmt::format("expected '{}'", symbol));
  }

  std::string word() {
    rest_ = trim(rest_);
    std::string taken(rest_.begin(), std::find_if_not(rest_.begin(), rest_.end(), is_name_letter));
    if (taken.empty()) fail("expected a number or an axis");
    rest_.remove_prefix(taken.size());
    return taken;
  }

  [[nodiscard]] i64 checked(__int128_t value) const {
    if (value != static_cast<i64>(value)) undefined("it overflows");
    return static_cast<i64>(value);
  }

  [[nodiscard]] i64 positive(i64 value) const {
    if (value <= 0) undefined("a divisor or logarithm needs a value above 0");
    return std::max<i64>(value, 1);
  }

  i64 choice() {
    const i64 condition = either();
    if (!take("?")) return condition;
    const i64 first = used_if(condition != 0, &Evaluator::choice);
    expect(":");
    const i64 second = used_if(condition == 0, &Evaluator::choice);
    return condition != 0 ? first : second;
  }

  i64 either() {
    i64 value = both();
    while (take("||")) value = used_if(value == 0, &Evaluator::both) != 0 || value != 0 ? 1 : 0;
    return value;
  }

  i64 both() {
    i64 value = bits_of_either();
    while (take("&&"))
      value = used_if(value != 0, &Evaluator::bits_of_either) != 0 && value != 0 ? 1 : 0;
    return value;
  }

  i64 bits_of_either() {
    i64 value = bits_of_both();
    while (!trim(rest_).starts_with("||") && take("|")) value |= bits_of_both();
    return value;
  }

  i64 bits_of_both() {
    i64 value = comparison();
    while (!trim(rest_).starts_with("&&") && take("&")) value &= comparison();
    return value;
  }

  i64 comparison() {
    const i64 left = shifted();
    if (take("==")) return left == shifted() ? 1 : 0;
    if (take("!=")) return left != shifted() ? 1 : 0;
    if (take("<=")) return left <= shifted() ? 1 : 0;
    if (take(">=")) return left >= shifted() ? 1 : 0;
    if (take("<")) return left < shifted() ? 1 : 0;
    if (take(">")) return left > shifted() ? 1 : 0;
    return left;
  }

  [[nodiscard]] i64 exponent(i64 value) const {
    if (value < 0 || value > 62) undefined("a shift or exponent must be from 0 to 62");
    return std::clamp<i64>(value, 0, 62);
  }

  i64 shifted() {
    for (i64 value = sum();;) {
      if (take("<<")) {
        value = checked(__int128_t{value} << exponent(sum()));
      } else if (take(">>")) {
        value >>= exponent(sum());
      } else {
        return value;
      }
    }
  }

  i64 sum() {
    for (__int128_t value = product();; value = checked(value)) {
      if (take("+")) {
        value += product();
      } else if (take("-")) {
        value -= product();
      } else {
        return checked(value);
      }
    }
  }

  i64 product() {
    for (__int128_t value = factor();; value = checked(value)) {
      if (take("*")) {
        value *= factor();
      } else if (take("/")) {
        value /= positive(factor());
      } else if (take("%")) {
        value %= positive(factor());
      } else {
        return checked(value);
      }
    }
  }

  i64 factor() {
    if (take("!")) return factor() == 0 ? 1 : 0;
    if (take("-")) return checked(-__int128_t{factor()});
    const i64 base = operand();
    if (!take("^")) return base;
    i64 power = 1;
    for (i64 left = exponent(factor()); left > 0; --left) power = checked(__int128_t{power} * base);
    return power;
  }

  i64 operand() {
    if (take("(")) return closed_by(")");
    const std::string name = word();
    if (take("(")) return call(name);
    if (take(".")) return value_of(name) == word() ? 1 : 0;
    const std::string value = is_digits(name) ? name : value_of(name);
    if (value == "true" || value == "false") return value == "true" ? 1 : 0;
    if (!is_digits(value)) fail(fmt::format("{} is not a number; test it as {}.VALUE", name, name));
    if (value.size() > 18) fail("it overflows");
    return std::stoll(value);
  }

  i64 closed_by(std::string_view symbol) {
    const i64 value = choice();
    expect(symbol);
    return value;
  }

  i64 call(const std::string& name) {
    if (name == "sizeof") {
      const std::string type = word();
      expect(")");
      return checked(size_of(subject_.type_named(type)));
    }
    if (name == "log2")
      return checked(std::bit_width(static_cast<u64>(positive(closed_by(")")))) - 1);
    if (name == "next_pow2") {
      return checked(std::bit_ceil(static_cast<u64>(std::max<i64>(closed_by(")"), 1))));
    }
    if (name != "min" && name != "max" && name != "ceil_div" && name != "round_up") {
      fail("unknown function '" + name +
           "'; valid: ceil_div, round_up, min, max, next_pow2, log2, sizeof");
    }
    const i64 a = closed_by(",");
    const i64 b = closed_by(")");
    if (name == "min" || name == "max") return name == "min" ? std::min(a, b) : std::max(a, b);
    const __int128_t quotient = (__int128_t{a} + b - 1) / positive(b);
    return checked(name == "round_up" ? quotient * b : quotient);
  }

  [[nodiscard]] const std::string& value_of(const std::string& axis) const {
    if (subject_.has(axis)) return subject_[axis];
    std::vector<std::string> names;
    for (const auto& entry : subject_.axes) names.push_back(entry.first);
    fail(fmt::format("unknown axis '{}'; valid: {}", axis, join(names, ", ")));
  }

  std::string_view text_;
  std::string_view rest_;
  const Case& subject_;
  bool is_live_;
};

}  // namespace

u64 evaluate(std::string_view expression, const Case& subject) {
  return Evaluator(expression, subject).count();
}

i64 evaluate_signed(std::string_view expression, const Case& subject) {
  return Evaluator(expression, subject).result();
}

bool is_plain_number(std::string_view text, const Case& subject) {
  return parse_number(subject.has(text) ? subject[text] : text).has_value();
}

long double evaluate_number(std::string_view text, const Case& subject) {
  const auto number = parse_number(subject.has(text) ? subject[text] : text);
  return number ? *number : static_cast<long double>(evaluate_signed(text, subject));
}

void check_syntax(std::string_view expression, const Case& subject) {
  Evaluator(expression, subject, false).result();
}

std::string substitute(std::string_view pattern, const Case& subject) {
  std::string text;
  for (size_t open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{')) {
    const size_t close = pattern.find('}', open);
    if (close == std::string_view::npos) throw UsageError("a '{' is never closed");
    const std::string_view inside = trim(pattern.substr(open + 1, close - open - 1));
    text += pattern.substr(0, open);
    text += subject.has(inside) ? subject[inside] : std::to_string(evaluate(inside, subject));
    pattern.remove_prefix(close + 1);
  }
  return text.append(pattern);
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digits(text.substr(0, 1)) &&
         std::ranges::all_of(text, is_name_letter);
}

bool mentions(std::string_view text, std::string_view word) {
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const size_t end = at + word.size();
    const bool starts = at == 0 || !is_name_letter(text[at - 1]);
    if (starts && (end == text.size() || !is_name_letter(text[end]))) return true;
  }
  return false;
}

}  // namespace lockstep
