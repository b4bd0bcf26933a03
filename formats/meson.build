format_sources = files(
  'aligned_rows.cpp',
  'array_file.cpp',
  'delimiter.cpp',
  'npy.cpp',
  'rows.cpp',
  'table.cpp',
  'table_header.cpp',
  'written_number.cpp',
)
