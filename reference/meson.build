reference_sources = files(
  'reduce.cpp',
  'scan.cpp',
  'wg_reduce.cpp',
)
