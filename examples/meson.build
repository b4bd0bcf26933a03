example_plugin = shared_module('std_plugin', 'std_plugin.cpp', name_prefix: '',
  include_directories: root)
