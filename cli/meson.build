cli_sources = files(
  'apply_command.cpp',
  'check_command.cpp',
  'companions.cpp',
  'compare_command.cpp',
  'devices_command.cpp',
  'list_command.cpp',
  'main.cpp',
  'progress_bar.cpp',
  'report_command.cpp',
  'sweep_command.cpp',
  'tune_command.cpp',
)
