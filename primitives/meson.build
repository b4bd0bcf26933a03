primitive_sources = files(
  'block_sort.cpp',
  'bucket_partition.cpp',
  'bucket_sort.cpp',
  'bucket_stages.cpp',
  'kernel_parameters.cpp',
  'key_order.cpp',
  'memory_traffic.cpp',
  'plan_support.cpp',
  'reduce.cpp',
  'scan.cpp',
  'tuning.cpp',
  'wg_reduce.cpp',
)
