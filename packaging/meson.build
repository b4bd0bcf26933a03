# What `meson install` adds to the program, the library and its modules.

staged = meson.current_build_dir() / 'include'
run_command('mkdir', '-p', staged, check: true)
# The stamp is named like a header, so that whatever depends on the library waits for it.
public_headers = custom_target('public headers', input: in_kernel_headers, output: 'staged.hpp',
  depfile: 'staged.d', build_by_default: true,
  command: [find_program('../scripts/stage-headers'), meson.project_source_root(), staged, '@OUTPUT@', '@INPUT@'])
install_subdir(staged, install_dir: get_option('includedir'), strip_directory: true)

# For a project that has Lockstep as a subproject.
lockstep_dep = declare_dependency(link_with: library, sources: public_headers, compile_args: '-std=c++20',
  include_directories: include_directories('include'))
meson.override_dependency('lockstep', lockstep_dep)
meson.override_find_program('lockstep', program)

install_data('../docs/report.schema.json', '../docs/suite.schema.json',
  '../docs/contract.schema.json', '../docs/description.schema.json',
  install_dir: get_option('datadir') / 'lockstep')

# The run path lets a program start from a prefix that the loader does not search.
import('pkgconfig').generate(name: 'lockstep', version: meson.project_version(),
  description: 'GPU primitives for HIP and OpenCL',
  extra_cflags: '-std=c++20', libraries: ['-L${libdir}', '-llockstep', '-Wl,-rpath,${libdir}'])
configure_file(input: 'lockstep-config.cmake.in', output: 'lockstep-config.cmake',
  configuration: {'libdir': get_option('prefix') / get_option('libdir'),
                  'includedir': get_option('prefix') / get_option('includedir')},
  install_dir: get_option('libdir') / 'cmake/lockstep')
