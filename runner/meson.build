runner_sources = files(
)
