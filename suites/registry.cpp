// The suites that meson.build lists. Each defines NAME_suite(). Contracts join them as they are
// read.

#include "suites/suite.hpp"
#include "suites/suite_list.hpp"
#include "support/text.hpp"

namespace lockstep {

#define DECLARATION(name) const Suite& name##_suite();
LOCKSTEP_SUITES(DECLARATION)
#undef DECLARATION

std::span<const Suite* const> built_in_suites() {
#define ADDRESS(name) &name##_suite(),
  static const std::vector<const Suite*> suites = {LOCKSTEP_SUITES(ADDRESS)};
#undef ADDRESS
  return suites;
}

namespace {

std::vector<const Suite*>& known_suites() {
  static std::vector<const Suite*> suites(built_in_suites().begin(), built_in_suites().end());
  return suites;
}

}  // namespace

const std::vector<const Suite*>& all_suites() { return known_suites(); }

const Suite& add_suite(std::unique_ptr<Suite> suite) {
  static std::vector<std::unique_ptr<Suite>> added;
  return *known_suites().emplace_back(added.emplace_back(std::move(suite)).get());
}

const Suite& find_suite(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Suite* suite : all_suites()) names.emplace_back(suite->name());
  return *all_suites()[index_of_name("suite", name, names)];
}

}  // namespace lockstep
