#include "formats/written_number.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "core/scalar.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

/// Groups of three digits. In India all but the last have two.
bool groups_thousands(std::string_view whole, char mark) {
  const auto groups = split(whole, mark);
  if (!std::ranges::all_of(groups, is_digits) || groups[0][0] == '0' || groups.back().size() != 3)
    return false;
  const size_t size = groups[1].size();
  return (size == 3 || (size == 2 && mark == ',')) && groups[0].size() <= size &&
         std::all_of(groups.begin() + 1, groups.end() - 1,
                     [&](const auto& group) { return group.size() == size; });
}

}  // namespace

std::optional<std::string> plain_number(std::string_view text, char decimal_mark) {
  std::string plain(text);
  if (parse_number(plain)) {
    if (decimal_mark == '.' || !contains(plain, '.')) return plain;
  }
  boost::replace_all(plain, "\u2212", "-");
  for (const char* gap : {"\u00a0", "\u202f", "\u2009", "\u2019", "'"})
    boost::replace_all(plain, gap, " ");

  const size_t first = plain.starts_with('-') || plain.starts_with('+') ? 1 : 0;
  const size_t end = std::min(plain.find(decimal_mark), plain.size());
  std::string whole = plain.substr(first, end - first);
  const char other_mark = decimal_mark == '.' ? ',' : '.';
  const char mark = contains(whole, ' ') ? ' ' : other_mark;
  if (contains(whole, mark)) {
    if (!groups_thousands(whole, mark)) return std::nullopt;
    std::erase(whole, mark);
  }
  plain = plain.substr(0, first) + whole + (end < plain.size() ? "." + plain.substr(end + 1) : "");
  return parse_number(plain) ? std::optional(plain) : std::nullopt;
}

}  // namespace lockstep
