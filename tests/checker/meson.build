# The checker's tests are a program of their own, so that an edit to the checker is quick to try.
checker_tests = executable('checker-tests',
  'costs_test.cpp',
  'device_api_test.cpp',
  'group_order_test.cpp',
  'lane_by_lane_test.cpp',
  'own_builds_test.cpp',
  'programs_test.cpp',
  'ptx_test.cpp',
  'race_model_test.cpp',
  'rules_test.cpp',
  'schedule_test.cpp',
  'snippet.cpp',
  'task_model_test.cpp',
  dependencies: [test_dependencies, on_sim], override_options: 'optimization=0', build_by_default: false)
test_programs += checker_tests

ptx_forms = []
if 'cuda' in host_apis
  ptx_forms = executable('try-ptx-forms', 'ptx/try_forms.cpp', cpp_args: '-isystem' + cuda / 'include',
    link_args: ['-L' + cuda_libraries / 'stubs', '-lcuda'], build_by_default: false)
  test_programs += ptx_forms
endif
foreach name, filter : {'checker rules': '-WholeProgram.*:OwnBuild.*:Hazards.*:CountedRun.*', 'checked programs': 'WholeProgram.*',
                        'own builds': 'OwnBuild.*:Hazards.*:CountedRun.*'}
  test(name, checker_tests, args: ['--gtest_brief=1', '--gtest_filter=' + filter], timeout: 1200,
    env: untuned, depends: [program, modules, ptx_forms])
endforeach
