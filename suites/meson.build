suite_sources = files(
  'axis.cpp',
  'case.cpp',
  'comparison.cpp',
  'covering.cpp',
  'data.cpp',
  'fold_data.cpp',
  'fold_trials.cpp',
  'parallel_reference.cpp',
  'profile.cpp',
  'reduce_suite.cpp',
  'registry.cpp',
  'scan_suite.cpp',
  'suite.cpp',
  'suite_support.cpp',
  'sum_check.cpp',
  'wg_reduce_suite.cpp',
)

suite_files = files(
  '../examples/my_wg_reduce.cl',
  '../examples/my_wg_reduce.hip',
  'profiles/bench.json',
  'profiles/full.json',
  'profiles/quick.json',
)
