format_sources = files(
  'array_file.cpp',
  'npy.cpp',
  'rows.cpp',
  'table.cpp',
)
