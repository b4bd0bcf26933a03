suite_sources = files(
)

suite_files = files(
)
