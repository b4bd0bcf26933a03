# The checker needs clang, LLVM's library and AMD's device libraries, all of one LLVM, and HIP's
# headers. An installed ROCm brings its own of each, and comes before the distribution's.
checker_tool = {}
checker_sources = files(
  'checker_backend.cpp',
  'compile/compiler.cpp',
  'compile/dependencies.cpp',
  'compile/front_end.cpp',
  'compile/headers.cpp',
  'compile/options.cpp',
  'compile/overlay.cpp',
  'compile/toolchain.cpp',
  'detect/bounds.cpp',
  'detect/detectors.cpp',
  'detect/diagnosis.cpp',
  'detect/divergence.cpp',
  'detect/knowledge.cpp',
  'detect/ordering.cpp',
  'detect/race_reports.cpp',
  'detect/races.cpp',
  'detect/reporter.cpp',
  'detect/shadow.cpp',
  'detect/spins.cpp',
  'detect/unspecified.cpp',
  'devices.cpp',
  'run/accesses.cpp',
  'run/arithmetic.cpp',
  'run/fiber.cpp',
  'run/hooks.cpp',
  'run/memory_map.cpp',
  'run/module.cpp',
  'run/printing.cpp',
  'run/scheduler.cpp',
  'run/waves.cpp',
  'run/work_group.cpp',
)
program_sources = files(
  'compile/program_build.cpp',
  'host/allocations.cpp',
  'host/api_copies.cpp',
  'host/api_device.cpp',
  'host/api_launches.cpp',
  'host/api_memory.cpp',
  'host/api_streams.cpp',
  'host/call_stack.cpp',
  'host/rehearsal.cpp',
  'host/runtime.cpp',
  'host/signals.cpp',
  'host/streams.cpp',
  'host/verdicts.cpp',
)
lowering_sources = files(
  'lower/accesses.cpp',
  'lower/arithmetic.cpp',
  'lower/as_written.cpp',
  'lower/collectives.cpp',
  'lower/emitter.cpp',
  'lower/flatten.cpp',
  'lower/hook_calls.cpp',
  'lower/host_target.cpp',
  'lower/instrument.cpp',
  'lower/ir.cpp',
  'lower/libraries.cpp',
  'lower/main.cpp',
  'lower/origins.cpp',
  'lower/refusal.cpp',
  'lower/services.cpp',
  'lower/tables.cpp',
  'lower/taints.cpp',
  'lower/waits.cpp',
)
overlay_files = files(
  'compile/overlay/bfloat16.cuh',
  'compile/overlay/checked_hip.cuh',
  'compile/overlay/checked_opencl.cl',
  'compile/overlay/cooperative_groups.cuh',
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
search = run_command(find_program('../../scripts/find-llvm'), rocm, get_option('llvm'), check: false)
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
  command: [embed, '@OUTPUT@', 'backends/checker/compile/overlay.hpp', 'overlay_file', '@INPUT@'])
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
