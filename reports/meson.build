report_sources = files(
  'csv_writer.cpp',
  'failure_groups.cpp',
  'json_reader.cpp',
  'json_writer.cpp',
  'pass_region.cpp',
  'report.cpp',
  'side_by_side.cpp',
  'statistics.cpp',
  'summary.cpp',
  'text_table.cpp',
)
