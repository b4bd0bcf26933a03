reference_sources = files(
  'buckets.cpp',
  'reduce.cpp',
  'scan.cpp',
  'sort.cpp',
  'wg_reduce.cpp',
)
