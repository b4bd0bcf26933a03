#pragma once

#include <string>

#include "suites/case.hpp"

namespace lockstep {

/// Evaluates whole-number arithmetic on a case's axes, such as "ceil_div(n, wg * items)".
///
/// It has + - * / %, comparisons, brackets, ceil_div, round_up, min, max, next_pow2 and log2.
/// `sizeof(type)` is the size of the type that an axis names, and `mode.exclusive` is 1 if the axis
/// has that value and else 0. Throws a UsageError on bad syntax, a negative result or overflow.
u64 evaluate(std::string_view expression, const Case& subject);

/// Replaces each "{axis}" or "{expression}" in `pattern` by its value.
std::string substitute(std::string_view pattern, const Case& subject);

/// Whether `word` stands in `text` on its own, and not as part of a longer name.
bool mentions(std::string_view text, std::string_view word);

}  // namespace lockstep
