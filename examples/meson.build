# library/ is a project of its own, built against an installed Lockstep. This is for clang-tidy.
if opencl.found()
  executable('library-scan', 'library/scan.cpp', dependencies: [lockstep, opencl],
    build_by_default: false)
endif

example_plugin = shared_module('std_plugin', 'std_plugin.cpp', name_prefix: '',
  include_directories: root)
