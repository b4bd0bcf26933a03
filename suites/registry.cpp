// The list of suites. A new one is declared and added here.

#include "suites/suite.hpp"
#include "support/text.hpp"

namespace lockstep {

const Suite& wg_reduce_suite();
const Suite& reduce_suite();
const Suite& scan_suite();
const Suite& block_sort_suite();
const Suite& bucket_partition_suite();
const Suite& bucket_sort_suite();
const Suite& bwt_suite();
const Suite& select_suite();
const Suite& queue_suite();
const Suite& pipeline_suite();

const std::vector<const Suite*>& all_suites() {
  static const std::vector<const Suite*> suites = {
      &wg_reduce_suite(),  &reduce_suite(),           &scan_suite(),
      &block_sort_suite(), &bucket_partition_suite(), &bucket_sort_suite(),
      &bwt_suite(),        &select_suite(),           &queue_suite(),
      &pipeline_suite()};
  return suites;
}

const Suite& find_suite(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Suite* suite : all_suites()) names.emplace_back(suite->name());
  return *all_suites()[index_of_name("suite", name, names)];
}

}  // namespace lockstep
