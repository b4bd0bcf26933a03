# The checker needs clang, LLVM's library and AMD's device libraries, all of one LLVM, and HIP's
# headers. An installed ROCm brings its own of each, and comes before the distribution's.
checker_tool = {}
# The race model's test compiles these too.
race_detector_sources = files('analyses/ordering.cpp', 'analyses/races.cpp', 'analyses/shadow.cpp',
                              'analyses/vector_clock.cpp')
checker_sources = race_detector_sources + files(
  '../backends/checker/checker_backend.cpp',
  'compile/compiler.cpp',
  'compile/build_cache.cpp',
  'compile/front_end.cpp',
  'compile/headers.cpp',
  'compile/options.cpp',
  'compile/overlay.cpp',
  'compile/toolchain.cpp',
  'analyses/bounds.cpp',
  'analyses/detectors.cpp',
  'analyses/source_lines.cpp',
  'analyses/divergence.cpp',
  'analyses/race_reports.cpp',
  'analyses/reporter.cpp',
  'analyses/spins.cpp',
  'analyses/unspecified.cpp',
  'devices.cpp',
  'engine/accesses.cpp',
  'engine/arithmetic.cpp',
  'engine/fiber.cpp',
  'engine/hooks.cpp',
  'engine/memory_map.cpp',
  'engine/module.cpp',
  'engine/printing.cpp',
  'engine/scheduler.cpp',
  'engine/waves.cpp',
  'engine/work_group.cpp',
)
program_sources = files(
  'compile/program_build.cpp',
  'runtime/allocations.cpp',
  'runtime/api_copies.cpp',
  'runtime/api_device.cpp',
  'runtime/api_launches.cpp',
  'runtime/api_memory.cpp',
  'runtime/api_streams.cpp',
  'runtime/call_stack.cpp',
  'runtime/rehearsal.cpp',
  'runtime/runtime.cpp',
  'runtime/signals.cpp',
  'runtime/streams.cpp',
  'runtime/verdicts.cpp',
)
lowering_sources = files(
  'from_llvm/accesses.cpp',
  'from_llvm/arithmetic.cpp',
  'from_llvm/as_written.cpp',
  'from_llvm/collectives.cpp',
  'from_llvm/emitter.cpp',
  'from_llvm/flatten.cpp',
  'from_llvm/hook_calls.cpp',
  'from_llvm/host_target.cpp',
  'from_llvm/instrument.cpp',
  'from_llvm/ir.cpp',
  'from_llvm/libraries.cpp',
  'from_llvm/main.cpp',
  'from_llvm/origins.cpp',
  'from_llvm/refusal.cpp',
  'from_llvm/services.cpp',
  'from_llvm/tables.cpp',
  'from_llvm/taints.cpp',
  'from_llvm/waits.cpp',
)
check_command_sources = files('commands/check.cpp', 'commands/program_input.cpp', 'commands/program_run.cpp')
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
if get_option('sim').disabled()
  subdir_done()
endif

boost_context = dependency('boost', modules: 'context', required: get_option('sim'))
search = run_command(find_program('../scripts/find-llvm'), rocm, get_option('llvm'), check: false)
if search.returncode() != 0 or not boost_context.found()
  lack = boost_context.found() ? search.stdout().strip() : 'it needs Boost.Context'
  assert(get_option('sim').auto(), 'The checker cannot be built: ' + lack)
  left_out += {'sim': lack + '; run scripts/install-packages run, then scripts/build'}
  subdir_done()
endif

found = search.stdout().strip().split('\n')
llvm_config = find_program(found[0] / 'bin/llvm-config')
llvm = {}
foreach query, arguments : {'version': ['--version'], 'include': ['--includedir'], 'folder': ['--libdir'],
    'libraries': ['--libs', '--system-libs', 'native', 'passes', 'linker', 'irreader']}
  llvm += {query: run_command(llvm_config, arguments, check: true).stdout().strip()}
endforeach

toolchain = configuration_data()
toolchain.set_quoted('LOCKSTEP_LLVM_VERSION', llvm['version'])
toolchain.set_quoted('LOCKSTEP_CLANG', found[0] / 'bin/clang')
toolchain.set_quoted('LOCKSTEP_DEVICE_LIBRARIES', found[1])
toolchain.set_quoted('LOCKSTEP_HIP_ROOT', found[2])
toolchain.set_quoted('LOCKSTEP_HIP_VERSION', found[3])
configure_file(output: 'checker_toolchain.hpp', configuration: toolchain)

overlay = custom_target('overlay', output: 'overlay_files.cpp', input: overlay_files,
  command: [embed, '@OUTPUT@', 'checker/compile/overlay.hpp', 'overlay_file', '@INPUT@'])
checker_tool = {
  'sources': checker_sources + overlay,
  'dependencies': [boost_context, declare_dependency(include_directories: '.')],
  'hip': declare_dependency(compile_args: ['-D__HIP_PLATFORM_AMD__'] +
                            (found[2] == '/usr' ? [] : '-isystem' + found[2] / 'include')),
  # GCC misreads the way in which LLVM allocates its values, and GCC 15 warns of a header that
  # older LLVMs include.
  'llvm': declare_dependency(compile_args: ['-isystem' + llvm['include'], '-fno-rtti',
                                            '-Wno-mismatched-new-delete', '-Wno-cpp'],
                             link_args: ['-L' + llvm['folder']] + llvm['libraries'].split()),
  'llvm_folder': llvm['folder'],
}
