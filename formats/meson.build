format_sources = files(
  'aligned_rows.cpp',
  'array_file.cpp',
  'npy.cpp',
  'rows.cpp',
  'table.cpp',
  'written_number.cpp',
)
