# `meson test` checks the project's test at both wave widths, with no GPU and no GPU compiler.
project('your_project')

test('sum at both widths', find_program('lockstep'), timeout: 300,
  args: ['check', files('sum_test.cu', 'kernels/sum.cu'), '-o', 'sum-check', '--', '1000'])
