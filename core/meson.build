core_sources = files(
  'backend.cpp',
  'device.cpp',
  'device_info.cpp',
  'element_type.cpp',
  'half.cpp',
  'host_array.cpp',
  'kernel_source.cpp',
  'launch.cpp',
  'native.cpp',
  'operators.cpp',
  'scalar.cpp',
)
