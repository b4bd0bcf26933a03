support_sources = files(
  'files.cpp',
  'hash.cpp',
  'json_parser.cpp',
  'json_view.cpp',
  'parallel.cpp',
  'process.cpp',
  'text.cpp',
  'text_file.cpp',
)
