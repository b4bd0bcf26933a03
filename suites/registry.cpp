// The suites that meson.build lists. Each defines NAME_suite().

#include "suites/suite.hpp"
#include "suites/suite_list.hpp"
#include "support/text.hpp"

namespace lockstep {

#define DECLARATION(name) const Suite& name##_suite();
LOCKSTEP_SUITES(DECLARATION)
#undef DECLARATION

const std::vector<const Suite*>& all_suites() {
#define ADDRESS(name) &name##_suite(),
  static const std::vector<const Suite*> suites = {LOCKSTEP_SUITES(ADDRESS)};
#undef ADDRESS
  return suites;
}

const Suite& find_suite(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Suite* suite : all_suites()) names.emplace_back(suite->name());
  return *all_suites()[index_of_name("suite", name, names)];
}

}  // namespace lockstep
