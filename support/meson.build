support_sources = files(
  'build_identity.cpp',
  'cache.cpp',
  'files.cpp',
  'hash.cpp',
  'interruption.cpp',
  'json_parser.cpp',
  'json_view.cpp',
  'parallel.cpp',
  'process.cpp',
  'text.cpp',
  'text_file.cpp',
)
