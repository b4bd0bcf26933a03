two_threads = executable('two-threads', 'primitives/two_threads.cpp', dependencies: [lockstep, threads],
  build_by_default: false)
call_cost = executable('call-cost', 'primitives/call_cost.cpp', dependencies: harness, build_by_default: false)

gtest = dependency('gtest', main: true, include_type: 'system', required: get_option('tests'))
gmock = dependency('gmock', include_type: 'system', required: get_option('tests'))
has_valijson = cpp.has_header('valijson/schema.hpp', args: afresh, required: get_option('tests'))
# The tests need these. Asked for, they fail without one, and otherwise the build says what is missing.
lacking = []
foreach name, is_here : {'GoogleTest': gtest.found() and gmock.found(), 'Valijson': has_valijson,
                         'libdivsufsort': divsufsort.found(), 'the OpenCL backend': 'opencl' in built,
                         'the checker': 'sim' in built}
  if not is_here
    lacking += name
  endif
endforeach
if lacking != []
  lack = 'they need ' + ', '.join(lacking)
  assert(not get_option('tests').enabled(), 'The tests cannot be built: ' + lack)
  left_out += {'tests': get_option('tests').disabled() ? 'disabled' : lack}
  test('the tests were built', find_program('sh'), args: ['-c', 'echo "Skipped: $0"; exit 77', left_out['tests']])
  subdir_done()
endif

test_dependencies = [harness, gtest, gmock, declare_dependency(
  compile_args: '-DLOCKSTEP_SOURCE_DIR="@0@"'.format(meson.project_source_root()))]
test_dependencies += declare_dependency(link_with: static_library('test-helpers', 'helpers/on_device.cpp',
  'helpers/workspace.cpp', dependencies: test_dependencies, override_options: 'optimization=0',
  build_by_default: false))

unruly_plugin = shared_module('unruly_plugin', 'helpers/unruly_plugin.cpp', name_prefix: '',
  include_directories: root, build_by_default: false)
tests = executable('lockstep-tests',
  '../backends/opencl/describe_device.cpp',
  '../backends/opencl/feature_probes.cpp',
  '../backends/opencl/opencl_api.cpp',
  '../cli/progress_bar.cpp',
  'backends/drivers_test.cpp',
  'backends/in_kernel_test.cpp',
  'backends/samples_test.cpp',
  'cli/apply_companions_test.cpp',
  'cli/command_line_test.cpp',
  'cli/first_run_test.cpp',
  'cli/lost_files_test.cpp',
  'cli/manual_test.cpp',
  'contracts/contract_runs_test.cpp',
  'contracts/judging_test.cpp',
  'core/includes_test.cpp',
  'core/scalar_test.cpp',
  'formats/formats_test.cpp',
  'primitives/bucket_sort_test.cpp',
  'primitives/bwt_test.cpp',
  'primitives/by_size_test.cpp',
  'primitives/callers_memory_test.cpp',
  'primitives/contracts_test.cpp',
  'primitives/hybrid_sort_test.cpp',
  'primitives/inverse_bwt_test.cpp',
  'primitives/pairs_and_segments_test.cpp',
  'primitives/segmented_fold_test.cpp',
  'primitives/plans_test.cpp',
  'primitives/reuse_test.cpp',
  'primitives/select_test.cpp',
  'reports/other_tools_test.cpp',
  'reports/regression_test.cpp',
  'reports/report_formats_test.cpp',
  'reports/reports_test.cpp',
  'reports/verdict_test.cpp',
  'runner/admission_test.cpp',
  'runner/descriptions_test.cpp',
  'runner/gaps_test.cpp',
  'runner/executor_test.cpp',
  'runner/isolation_test.cpp',
  'runner/planted_faults.cpp',
  'runner/planted_faults_test.cpp',
  'runner/timer_test.cpp',
  'runner/tuning_test.cpp',
  'runner/users_kernels_test.cpp',
  'runner/verdicts_test.cpp',
  'suites/checks_test.cpp',
  'suites/trials_test.cpp',
  'suites/sweeps_test.cpp',
  'support/cache_test.cpp',
  'support/text_file_test.cpp',
  cpp_args: ['-DEXAMPLE_PLUGIN="\'@0@\'"'.format(example_plugin.full_path()),
             '-DUNRULY_PLUGIN="\'@0@\'"'.format(unruly_plugin.full_path()),
             '-DVALIJSON_USE_EXCEPTIONS=1'],
  dependencies: [test_dependencies, divsufsort, opencl], override_options: 'optimization=0',
  build_by_default: false)

# Whatever the user has tuned must not change the tests.
untuned = {'LOCKSTEP_TUNING': meson.current_build_dir() / 'no-tuning.json',
           # Options for the build of the peers are not for the programs that the tests build.
           'NVCC_APPEND_FLAGS': '',
           # The distribution's own Python is the one with NumPy.
           'LOCKSTEP_PYTHON': find_program('/usr/bin/python3', 'python3').full_path()}
test('two threads', two_threads, env: untuned, depends: modules, timeout: 300)
test('repeated calls', call_cost, env: untuned, depends: modules, timeout: 300)

groups = {'planted faults': 'Fault/*', 'users kernels': 'UsersKernel.*:Verdicts.*:Description.*',
          'contracts': 'ContractRun.*', 'command line': 'CommandLine.*'}
grouped = []
foreach name, filter : groups
  grouped += filter
endforeach
foreach name, filter : groups + {'library and runner': '-' + ':'.join(grouped)}
  test(name, tests, args: ['--gtest_brief=1', '--gtest_filter=' + filter], timeout: 1200,
    priority: name == 'command line' ? 2 : 1, env: untuned, depends: [program, modules, example_plugin, unruly_plugin])
endforeach

test_programs = [tests, two_threads, call_cost, unruly_plugin]
subdir('checker')

compilers = {}
if 'amd' in built
  made_up_rocm = executable('made-up-rocm', 'backends/made_up_rocm_test.cpp', export_dynamic: true,
    dependencies: [lockstep, amd_headers, gtest, gmock], override_options: 'optimization=0',
    build_by_default: false)
  test('made-up ROCm', made_up_rocm, env: untuned, depends: modules, timeout: 300)
  test_programs += made_up_rocm
  # With a second ROCm, that one takes the waves of 32.
  targets = ['gfx90a'] + (get_option('extra_hiprtc') == '' ? ['gfx1030'] : [])
  compilers += {'hiprtc': [[amd_headers, hiprtc, amdhip], targets, '']}
  if get_option('extra_hiprtc') != ''
    folder = fs.parent(get_option('extra_hiprtc'))
    # That library comes with a newer C++ library than the one we link.
    extra = declare_dependency(link_args: [get_option('extra_hiprtc'), '-Wl,--allow-shlib-undefined'])
    compilers += {'extra-hiprtc': [[amd_headers, extra], ['gfx942', 'gfx1100'], folder]}
  endif
endif
if 'nvidia' in built
  # No NVRTC knows sm_990, which must get PTX.
  compilers += {'nvrtc': [[nvidia_headers, nvrtc], ['sm_90', 'sm_990'], ':'.join(nvidia_folders)]}
endif
foreach name, vendor : {'amd': 'AMD', 'nvidia': 'NVIDIA'}
  if name not in built
    # Meson counts status 77 as a skip.
    test('HIP kernels compile for ' + vendor, find_program('sh'),
      args: ['-c', 'echo "Skipped: the $0 backend is not in this build."; exit 77', name])
  endif
endforeach
foreach name, compiler : compilers
  tool = executable('compile-with-' + name, 'backends/compile_hip_kernels.cpp', runtime_compiler_source,
    dependencies: [harness, compiler[0]], build_rpath: compiler[2], build_by_default: false,
    override_options: 'optimization=0')
  test_programs += tool
  foreach architecture : compiler[1]
    test('HIP kernels compile for ' + architecture, tool, args: architecture, timeout: 600)
  endforeach
endforeach

alias_target('test-programs', test_programs)
