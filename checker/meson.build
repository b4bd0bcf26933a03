# The checker needs clang, LLVM's library and AMD's device libraries, all of one LLVM, and HIP's
# headers. An installed ROCm brings its own of each, and comes before the distribution's.
checker_tool = {}
race_detector_sources = files('analyses/ordering.cpp', 'analyses/race_short_cuts.cpp', 'analyses/races.cpp',
                              'analyses/shadow.cpp', 'analyses/vector_clock.cpp', 'engine/arena.cpp')
wave_program_sources = files('program/function_builder.cpp', 'program/program_file.cpp')
# What runs for every step. It is one batch, so that the engine's calls of the detectors are inlined.
engine_sources = race_detector_sources + files(
  'analyses/cost_counter.cpp',
  'analyses/footprint.cpp',
  'engine/access.cpp',
  'engine/atomics.cpp',
  'engine/call_frame.cpp',
  'engine/control.cpp',
  'engine/copies_in_flight.cpp',
  'engine/core.cpp',
  'engine/device_memory.cpp',
  'engine/journal.cpp',
  'engine/lane_by_lane.cpp',
  'engine/lane_runner.cpp',
  'engine/rare_arithmetic.cpp',
  'engine/services.cpp',
  'engine/unset_flow.cpp',
  'engine/wave.cpp',
  'engine/wave_operations.cpp',
)
# These two are compiled for each level of vector instructions.
vector_sources = files('engine/arithmetic.cpp', 'engine/loads_and_stores.cpp')
checker_sources = wave_program_sources + files(
  '../backends/checker/checker_backend.cpp',
  'analyses/aliasing.cpp',
  'analyses/bounds.cpp',
  'analyses/detectors.cpp',
  'analyses/divergence.cpp',
  'analyses/loop_probe.cpp',
  'analyses/race_reports.cpp',
  'analyses/reporter.cpp',
  'analyses/source_lines.cpp',
  'analyses/spins.cpp',
  'analyses/unset_values.cpp',
  'compile/build_cache.cpp',
  'compile/compiler.cpp',
  'compile/front_end.cpp',
  'compile/headers.cpp',
  'compile/options.cpp',
  'compile/overlay.cpp',
  'compile/toolchain.cpp',
  'devices.cpp',
  'engine/engine.cpp',
  'engine/group_order.cpp',
  'engine/launch_layout.cpp',
  'engine/module.cpp',
  'engine/printing.cpp',
  'engine/two_over_pi.cpp',
  'prepare/flow_graph.cpp',
  'prepare/lane_routines.cpp',
  'prepare/needless_instructions.cpp',
  'prepare/prepared_kernel.cpp',
  'prepare/propagation.cpp',
  'prepare/purposes.cpp',
  'prepare/register_slots.cpp',
  'prepare/straight_arms.cpp',
)
is_x86 = host_machine.cpu_family() == 'x86_64'
native_sources = (is_x86 ? files('native/lane_values.cpp', 'native/x86_arithmetic.cpp', 'native/x86_routine.cpp', 'native/x86_writer.cpp')
                         : files('native/other_processors.cpp'))
ptx_sources = files(
  'from_ptx/accesses.cpp',
  'from_ptx/barriers.cpp',
  'from_ptx/bits.cpp',
  'from_ptx/calls.cpp',
  'from_ptx/comparisons.cpp',
  'from_ptx/floats.cpp',
  'from_ptx/integers.cpp',
  'from_ptx/linker.cpp',
  'from_ptx/matrices.cpp',
  'from_ptx/moves.cpp',
  'from_ptx/neighbours.cpp',
  'from_ptx/operands.cpp',
  'from_ptx/ptx_module.cpp',
  'from_ptx/syntax.cpp',
  'from_ptx/tokens.cpp',
  'from_ptx/translator.cpp',
  'from_ptx/video.cpp',
  'from_ptx/waves.cpp',
  'program/symbol_names.cpp',
)
program_build_sources = files(
  'compile/build_steps.cpp',
  'compile/clang_build.cpp',
  'compile/device_code.cpp',
  'compile/hipcc.cpp',
  'compile/nvcc_build.cpp',
  'compile/resources.cpp',
  'counting.cpp',
  'program_tools.cpp',
)
# The part of the runtime that holds no API's state, and so is in the checker's own library.
task_sources = files('runtime/call_stack.cpp', 'runtime/graphs.cpp', 'runtime/streams.cpp', 'runtime/task_races.cpp')
runtime_sources = files(
  'runtime/allocations.cpp',
  'runtime/host_watch.cpp',
  'runtime/page_traps.cpp',
  'runtime/runtime.cpp',
  'runtime/signals.cpp',
  'runtime/verdicts.cpp',
)
lowering_names = [
  'from_llvm/accesses.cpp',
  'from_llvm/as_written.cpp',
  'from_llvm/calls.cpp',
  'from_llvm/conditions.cpp',
  'from_llvm/flatten.cpp',
  'from_llvm/intrinsics.cpp',
  'from_llvm/ir.cpp',
  'from_llvm/libraries.cpp',
  'from_llvm/main.cpp',
  'from_llvm/operators.cpp',
  'from_llvm/optimise.cpp',
  'from_llvm/program_tables.cpp',
  'from_llvm/refusal.cpp',
  'from_llvm/translator.cpp',
  'from_llvm/wide_integers.cpp',
]
lowering_sources = wave_program_sources + files(lowering_names)
check_command_sources = files('commands/check.cpp', 'commands/exec.cpp', 'commands/process_log.cpp',
                              'commands/program_input.cpp', 'commands/program_report.cpp', 'commands/program_run.cpp')
overlay_files = files(
  'compile/overlay/bfloat16.cuh',
  'compile/overlay/checked_hip.cuh',
  'compile/overlay/checked_opencl.cl',
  'compile/overlay/cooperative_groups.cuh',
  'compile/overlay/cuda_arithmetic.cuh',
  'compile/overlay/cuda_names.cuh',
  'compile/overlay/cuda_runtime.cuh',
  'compile/overlay/more_atomics.cuh',
  'compile/overlay/plain_vectors.cuh',
  'compile/overlay/wave_operations.cuh',
)
common_api_names = ['api/common/calls.cpp', 'api/common/captures.cpp', 'api/common/copies.cpp',
                    'api/common/devices.cpp', 'api/common/graphs.cpp', 'api/common/launches.cpp',
                    'api/common/memory.cpp', 'api/common/streams.cpp']
hip_api_names = common_api_names + ['api/hip/hip_calls.cpp', 'api/hip/hip_modules.cpp']
common_api = files(common_api_names)
hip_api = files(hip_api_names)
if get_option('sim').disabled()
  subdir_done()
endif

search = run_command(find_program('../scripts/find-llvm'), rocm, get_option('llvm'), check: false)
if search.returncode() != 0
  lack = search.stdout().strip()
  assert(get_option('sim').auto(), 'The checker cannot be built: ' + lack)
  left_out += {'sim': lack + '; run scripts/install-packages run, then scripts/build'}
  subdir_done()
endif

if is_x86 and not cpp.has_header('xbyak/xbyak.h', required: get_option('sim').enabled())
  left_out += {'sim': 'it needs libxbyak-dev; run scripts/install-packages run, then scripts/build'}
  subdir_done()
endif

found = search.stdout().strip().split('\n')
llvm_config = find_program(found[0] / 'bin/llvm-config')
llvm = {}
foreach query, arguments : {'version': ['--version'], 'include': ['--includedir'], 'folder': ['--libdir'],
    'libraries': ['--libs', '--system-libs', 'native', 'amdgpu', 'passes', 'linker', 'irreader']}
  llvm += {query: run_command(llvm_config, arguments, check: true).stdout().strip()}
endforeach

# What nobody asked for must not stop the build. A trial takes long, so known releases get none.
trials = {}
if llvm['version'].version_compare('>=23')
  trials += {'LLVM ' + llvm['version']: [lowering_names, ['-isystem' + llvm['include'], '-fno-rtti']]}
endif
if found[3].version_compare('>=6.4')
  trials += {'HIP ' + found[3]: [hip_api_names, ['-D__HIP_PLATFORM_AMD__', found[2] == '/usr' ? [] : '-isystem' + found[2] / 'include']]}
endif
foreach name, trial : get_option('sim').auto() ? trials : {}
  text = ''
  foreach source : trial[0]
    text += '#include "@0@"\n'.format(meson.current_source_dir() / source)
  endforeach
  if not cpp.compiles(text, name: 'the checker, with ' + name, args: [afresh, '-std=c++20', '-fsyntax-only', trial[1]],
                      include_directories: root, dependencies: fmt)
    left_out += {'sim': 'it does not compile with @0@; scripts/build -Dsim=enabled shows the errors'.format(name)}
    subdir_done()
  endif
endforeach

toolchain = configuration_data()
toolchain.set_quoted('LOCKSTEP_LLVM_VERSION', llvm['version'])
toolchain.set_quoted('LOCKSTEP_CLANG', found[0] / 'bin/clang')
toolchain.set_quoted('LOCKSTEP_DEVICE_LIBRARIES', found[1])
toolchain.set_quoted('LOCKSTEP_HIP_ROOT', found[2])
toolchain.set_quoted('LOCKSTEP_HIP_VERSION', found[3])
subdir('api')
configure_file(output: 'checker_toolchain.hpp', configuration: toolchain)

overlay = custom_target('overlay', output: 'overlay_files.cpp', input: overlay_files,
  command: [embed, '@OUTPUT@', 'checker/compile/overlay.hpp', 'overlay_file', '@INPUT@'])
checker_tool = {
  'sources': checker_sources + overlay,
  'dependencies': [dependency('boost', include_type: 'system'), declare_dependency(include_directories: '.')],
  # GCC misreads the way in which LLVM allocates its values, and GCC 15 warns of a header that
  # older LLVMs include.
  'llvm': declare_dependency(compile_args: ['-isystem' + llvm['include'], '-fno-rtti',
                                            '-Wno-mismatched-new-delete', '-Wno-cpp'],
                             link_args: ['-L' + llvm['folder']] + llvm['libraries'].split()),
  'llvm_folder': llvm['folder'],
}
