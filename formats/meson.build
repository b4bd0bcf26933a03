format_sources = files(
  'array_file.cpp',
  'json_view.cpp',
  'npy.cpp',
  'rows.cpp',
  'table.cpp',
  'text_file.cpp',
)
