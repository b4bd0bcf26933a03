#pragma once

#include <string>

#include "suites/case.hpp"
#include "support/errors.hpp"

namespace lockstep {

/// Evaluates whole-number arithmetic on a case's axes, such as "ceil_div(n, wg * items)".
///
/// It has C's operators, but with ^ for a power, and ceil_div, round_up, min, max, next_pow2 and
/// log2. `sizeof(type)` is the size of the type that an axis names, and `mode.exclusive` is 1 if
/// the axis has that value and else 0. Throws a UsageError on bad syntax, a negative result or
/// overflow.
u64 evaluate(std::string_view expression, const Case& subject);
/// The same, but the result may be negative.
i64 evaluate_signed(std::string_view expression, const Case& subject);
/// Whether `text` is a number such as -0.5, or an axis whose value is one.
bool is_plain_number(std::string_view text, const Case& subject);
/// That number, or else the value of the expression.
long double evaluate_number(std::string_view text, const Case& subject);
/// Throws only for what is wrong whatever the axes' values.
void check_syntax(std::string_view expression, const Case& subject);

/// The syntax is right, but these values give no result, as in log2(0).
class UndefinedValue : public UsageError {
 public:
  using UsageError::UsageError;
};

/// Replaces each "{axis}" or "{expression}" in `pattern` by its value.
std::string substitute(std::string_view pattern, const Case& subject);

/// As in C.
bool is_identifier(std::string_view text);

/// Whether `word` stands in `text` on its own, and not as part of a longer name.
bool mentions(std::string_view text, std::string_view word);

}  // namespace lockstep
