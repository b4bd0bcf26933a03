# What `meson install` adds to the program, the library and its modules.

install_headers('../lockstep.hpp', subdir: 'lockstep')
install_headers('../peers/plugin.hpp', subdir: 'lockstep/peers')
foreach folder, sources : {'core': core_sources, 'primitives': primitive_sources}
  unwanted = ['meson.build', 'shipped_tuning.json']
  foreach source : sources
    unwanted += fs.name(source)
  endforeach
  install_subdir('..' / folder, install_dir: get_option('includedir') / 'lockstep' / folder,
    strip_directory: true, exclude_files: unwanted)
endforeach
install_headers(in_kernel_headers, subdir: 'lockstep')
install_data('../docs/report.schema.json', '../docs/suite.schema.json',
  install_dir: get_option('datadir') / 'lockstep')

# The run path lets a program start from a prefix that the loader does not search.
import('pkgconfig').generate(name: 'lockstep', version: meson.project_version(),
  description: 'GPU primitives for HIP and OpenCL', subdirs: ['.', 'lockstep'],
  extra_cflags: '-std=c++20', libraries: ['-L${libdir}', '-llockstep', '-Wl,-rpath,${libdir}'])
configure_file(input: 'lockstep-config.cmake.in', output: 'lockstep-config.cmake',
  configuration: {'libdir': get_option('prefix') / get_option('libdir'),
                  'includedir': get_option('prefix') / get_option('includedir')},
  install_dir: get_option('libdir') / 'cmake/lockstep')
