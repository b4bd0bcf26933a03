reference_sources = files(
  'buckets.cpp',
  'bwt.cpp',
  'pipeline.cpp',
  'reduce.cpp',
  'scan.cpp',
  'select.cpp',
  'sort.cpp',
  'wg_reduce.cpp',
)
