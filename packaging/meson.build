# What `meson install` adds to the program, the library and its modules.

headers = get_option('includedir') / 'lockstep'

# The API.
install_headers('../lockstep.hpp', subdir: 'lockstep')
install_headers('../peers/plugin.hpp', subdir: 'lockstep/peers')

# What those include, and what earlier releases installed.
not_for_users = ['meson.build', 'harness_files.hpp', 'tuning/default_shapes.hpp',
                 'tuning/shipped_tuning.json']
foreach folder, sources : {'support': support_sources, 'core': core_sources, 'primitives': primitive_sources}
  unwanted = not_for_users
  foreach source : sources
    unwanted += [fs.name(source), 'detail' / fs.name(source), 'tuning' / fs.name(source)]
  endforeach
  install_subdir('..' / folder, install_dir: headers / folder, strip_directory: true, exclude_files: unwanted)
endforeach
# Headers that have moved keep their old paths.
install_subdir('forwarders', install_dir: headers, strip_directory: true)

install_headers(in_kernel_headers, subdir: 'lockstep')
foreach stem : public_kernels
  # wg_reduce has a file of its own in each language.
  foreach extension : stem == 'wg_reduce' ? [] : ['cl', 'hip']
    configure_file(input: 'in_kernel.in', output: stem + '.' + extension,
      configuration: {'STEM': stem, 'EXTENSION': extension}, install_dir: headers)
  endforeach
endforeach
install_data('../docs/report.schema.json', '../docs/suite.schema.json',
  install_dir: get_option('datadir') / 'lockstep')

# The run path lets a program start from a prefix that the loader does not search.
import('pkgconfig').generate(name: 'lockstep', version: meson.project_version(),
  description: 'GPU primitives for HIP and OpenCL', subdirs: ['.', 'lockstep'],
  requires_private: 'nlohmann_json',
  extra_cflags: '-std=c++20', libraries: ['-L${libdir}', '-llockstep', '-Wl,-rpath,${libdir}'])
configure_file(input: 'lockstep-config.cmake.in', output: 'lockstep-config.cmake',
  configuration: {'libdir': get_option('prefix') / get_option('libdir'),
                  'includedir': get_option('prefix') / get_option('includedir')},
  install_dir: get_option('libdir') / 'cmake/lockstep')
