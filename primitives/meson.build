primitive_sources = files(
  'kernel_parameters.cpp',
  'memory_traffic.cpp',
  'plan_support.cpp',
  'reduce.cpp',
  'scan.cpp',
  'tuning.cpp',
  'wg_reduce.cpp',
)
