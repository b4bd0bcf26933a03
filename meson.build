project('lockstep', 'cpp',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>= 0.61',
  # Most of a file's compiling and linting goes on the standard headers, so files are taken in batches.
  default_options: ['cpp_std=c++20', 'warning_level=2', 'optimization=2', 'debug=false',
                    'unity=on', 'unity_size=16'])

# For code whose speed matters little. A build that asks for no optimising gets none.
lightly_optimised = 'optimization=' + (get_option('optimization') == '0' ? '0' : '1')

cpp = meson.get_compiler('cpp')
fs = import('fs')
# The reference must round every operation, as the contracts do.
add_project_arguments('-Wconversion', '-ffp-contract=off', language: 'cpp')

root = include_directories('.')
fmt = dependency('fmt', include_type: 'system')
json = dependency('nlohmann_json', include_type: 'system')
icu = [dependency('icu-uc'), dependency('icu-i18n')]
xxhash = dependency('libxxhash')
threads = dependency('threads')
dl = cpp.find_library('dl', required: false)
# Meson remembers a check's answer for as long as its arguments stay the same. With this among them,
# it notices a package that was installed since.
afresh = '-DCHECKED_AT=' + run_command('date', '+%s%N', check: true).stdout().strip()
# Why each module that is not built is missing, by its name.
left_out = {}
embed = find_program('scripts/embed')

# Each folder lists its sources. The targets are all declared here, so that the program, the library
# and the modules land in one folder, where they find each other.
foreach folder : ['support', 'core', 'reference', 'primitives', 'backends', 'checker', 'peers',
                  'formats', 'suites', 'contracts', 'reports', 'runner', 'cli']
  subdir(folder)
endforeach

page_files = files('reports/html/report.css', 'reports/html/report.html', 'reports/html/report.js',
                   'reports/html/report_cases.js', 'reports/html/report_costs.js',
                   'reports/html/report_data.js',
                   'reports/html/report_plots.js', 'reports/html/report_ratios.js')
has_charts = fs.is_file(get_option('chart_js') / 'chart.min.js')
if has_charts
  page_files += files(get_option('chart_js') / 'chart.min.js')
endif

embedded = custom_target('embedded', output: 'embedded.cpp',
  input: kernel_files + files('primitives/tuning/shipped_tuning.json'),
  command: [embed, '@OUTPUT@', 'support/embedded.hpp', 'embedded_file', '@INPUT@'])
harness_files = custom_target('harness-files', output: 'harness_files.cpp',
  input: suite_files + contract_files + page_files,
  command: [embed, '@OUTPUT@', 'support/harness_files.hpp', 'harness_file', '@INPUT@'])

# Raise soversion whenever a program linked before would have to be built again.
library = shared_library('lockstep',
  support_sources, core_sources, reference_sources, primitive_sources, embedded,
  include_directories: root, dependencies: [fmt, json, icu, xxhash, threads, dl],
  soversion: 2, install: true)
lockstep = declare_dependency(link_with: library, include_directories: root, dependencies: fmt)

module_folder = get_option('libdir') / 'lockstep'
modules = []
built = []
foreach name, module : backends + peers
  sources = []
  trial = ''
  foreach source : module['sources']
    sources += (name in peers ? 'peers' : 'backends') / source
    trial += '#include "@0@"\n'.format(sources[-1])
  endforeach
  # What nobody asked for must not stop the build, whatever the installed headers lack.
  option = module.get('option', '')
  if option != '' and get_option(option).auto() and not cpp.compiles(trial, name: 'the ' + name + ' module',
      args: [afresh, '-std=c++20', '-fsyntax-only'], include_directories: root,
      dependencies: [fmt, module['dependencies']])
    left_out += {name: 'it does not compile against the installed headers; scripts/build -D@0@=enabled shows the errors'.format(option)}
    continue
  endif
  rpath = module.get('rpath', '')
  built += name
  modules += shared_module('lockstep-' + name, sources, name_prefix: '', include_directories: root,
    dependencies: [name in peers ? [] : lockstep, dl, threads, module['dependencies']],
    build_rpath: rpath, override_options: 'b_lundef=true', install: true, install_dir: module_folder,
    install_rpath: ':'.join(['$ORIGIN/..'] + (rpath == '' ? [] : rpath)))
endforeach

if checker_tool != {}
  built += 'sim'
  # These take little of a run's time, so they are optimised less, which shortens a first build.
  front_ends = [
    static_library('from-ptx', ptx_sources, dependencies: [lockstep, checker_tool['dependencies']],
      override_options: [lightly_optimised, 'unity_size=64']),
    static_library('native', native_sources, dependencies: lockstep, override_options: lightly_optimised),
    static_library('tasks', task_sources, dependencies: [lockstep, checker_tool['dependencies']],
      override_options: lightly_optimised),
    static_library('program-build', program_build_sources, dependencies: [lockstep, checker_tool['dependencies']],
      override_options: 'optimization=0')]
  # The engine's loops are written for the compiler to vectorise, and it reads registers as any type.
  engine_options = ['-fno-strict-aliasing', '-fno-math-errno', '-fno-trapping-math',
                    '-fno-semantic-interposition', '-fvisibility-inlines-hidden']
  engine = []
  foreach name, sources : {'engine': engine_sources, 'vector-loops': vector_sources}
    engine += static_library(name, sources, dependencies: lockstep, cpp_args: engine_options,
      override_options: ['optimization=3', 'unity=' + (name == 'engine' ? 'on' : 'off'), 'unity_size=64'])
  endforeach
  sim = shared_library('lockstep-sim', checker_tool['sources'], name_prefix: '',
    link_whole: [front_ends, engine], cpp_args: engine_options,
    dependencies: [lockstep, dl, threads, checker_tool['dependencies']], link_args: '-Wl,-Bsymbolic',
    install: true, install_dir: module_folder, install_rpath: '$ORIGIN/..')
  on_sim = declare_dependency(link_with: sim, dependencies: [lockstep, dl, threads])
  modules += [sim, shared_module('lockstep-ptx', 'backends/checker/ptx_backend.cpp', name_prefix: '', dependencies: on_sim,
    override_options: 'optimization=0', install: true, install_dir: module_folder, install_rpath: '$ORIGIN:$ORIGIN/..')]
  runtime = static_library('runtime', runtime_sources, dependencies: [lockstep, checker_tool['dependencies']],
    gnu_symbol_visibility: 'hidden', override_options: lightly_optimised)
  foreach name, api : host_apis
    headerless = static_library(name + '-headerless', api['headerless'], dependencies: [lockstep, api['dependency']],
      gnu_symbol_visibility: 'hidden', override_options: ['optimization=0', 'unity=off'])
    modules += shared_library('lockstep-' + name, api['sources'], name_prefix: '', link_whole: [runtime, headerless],
      link_args: api['link_args'],
      dependencies: [on_sim, api['dependency']], gnu_symbol_visibility: name == 'icd' ? 'default' : 'hidden',
      override_options: 'optimization=0', install: true, install_dir: module_folder, install_rpath: '$ORIGIN:$ORIGIN/..')
  endforeach
  # Its time goes into LLVM's library, so optimising it would only slow the build.
  modules += executable('lockstep-lower', lowering_sources, include_directories: root,
    dependencies: checker_tool['llvm'], override_options: ['optimization=0', 'unity_size=64'],
    install: true, install_dir: module_folder, install_rpath: checker_tool['llvm_folder'],
    build_rpath: checker_tool['llvm_folder'])
endif

foreach name, peer : gpu_peers
  built += name
  output = 'lockstep-' + name + '.so'
  modules += custom_target(name, input: peer['input'], output: output,
    depend_files: ['peers/domain.hpp', 'peers/gpu_code.hpp', 'peers/plugin.hpp'],
    command: peer['command'] + ['-o', '@OUTPUT@', '@INPUT@'],
    build_by_default: true, install: true, install_dir: module_folder)
endforeach

absences = ''
foreach name, reason : left_out
  absences += '@0@: @1@\n'.format(name, reason)
endforeach
configure_file(output: 'left-out.txt', command: ['printf', '%s', absences], capture: true,
  install_dir: module_folder)

version_source = vcs_tag(input: 'runner/version.cpp.in', output: 'version.cpp',
  command: ['git', 'describe', '--always', '--dirty', '--abbrev=12'], fallback: 'unknown')
# Apart from the rest, so that a commit does not rebuild a whole batch.
version = static_library('version', version_source, include_directories: root,
  cpp_args: '-DLOCKSTEP_VERSION="@0@"'.format(meson.project_version()))
harness_dependencies = [lockstep, json, threads, dl, dependency('benchmark', include_type: 'system'),
                        dependency('boost', include_type: 'system')]
# Only the checks go over every item. The rest is optimised less, which shortens a first build.
checks = static_library('checks', format_sources, suite_sources, contract_sources, harness_files,
  dependencies: harness_dependencies)
harness = declare_dependency(dependencies: harness_dependencies,
  link_with: static_library('harness', report_sources, runner_sources, check_command_sources,
                            dependencies: harness_dependencies,
                            link_with: [checks, version], override_options: lightly_optimised))
program = executable('lockstep', cli_sources,
  dependencies: [harness, dependency('CLI11', include_type: 'system')], override_options: 'optimization=0',
  install: true, install_rpath: get_option('prefix') / get_option('libdir'))

# Only scripts/fuzz builds this, with clang.
executable('fuzz-readers', 'tests/formats/fuzz_readers.cpp', dependencies: harness,
  link_args: '-fsanitize=fuzzer', build_by_default: false)

subdir('packaging')
if not meson.is_subproject()
  subdir('examples')
  subdir('tests')
endif

summary({'modules': ' '.join(built), 'charts in HTML reports': has_charts}, bool_yn: true)
summary(left_out, section: 'Left out')
