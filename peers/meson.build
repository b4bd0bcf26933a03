nvcc = find_program(cuda / 'bin/nvcc', 'nvcc', required: get_option('cub'))
cub_objects = []
if nvcc.found()
  cuda_arch = get_option('cub_arch')
  if cuda_arch == 'auto'
    query = 'nvidia-smi --query-gpu=compute_cap --format=csv,noheader | grep -m1 "^[0-9]" | tr -d .'
    cuda_arch = run_command('sh', '-c', query, check: false).stdout().strip()
    cuda_arch = cuda_arch == '' ? '90' : cuda_arch
  endif
  foreach stem : ['cub_plugin', 'cub_wg_reduce', 'cub_reduce', 'cub_scan', 'cub_block_sort',
                  'cub_buckets', 'cub_select']
    cub_objects += custom_target(stem,
      input: 'cub' / stem + '.cu', output: stem + '.o', depfile: stem + '.d',
      command: [nvcc, '-c', '-O3', '-std=c++17', '-arch=sm_' + cuda_arch, '-DNDEBUG',
                '-Xcompiler=-fPIC,-Wall,-Wextra', '-I' + meson.project_source_root(),
                '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'])
  endforeach
endif

# The peers that the host compiler builds, by their names under `impl`.
peers = {}
divsufsort = dependency('libdivsufsort', required: get_option('divsufsort'))
if divsufsort.found()
  peers += {'divsufsort': {'sources': files('divsufsort_plugin.cpp'), 'dependencies': divsufsort}}
endif
if opencl.found() and cpp.has_header('boost/compute/core.hpp', required: get_option('boost_compute'))
  peers += {'boost': {'sources': files('boost_plugin.cpp'), 'dependencies': opencl}}
endif

hipcc = find_program(rocm / 'bin/hipcc', 'hipcc', required: get_option('rocprim'))
has_rocprim = hipcc.found() and (fs.is_dir(rocm / 'include/rocprim') or fs.is_dir('/usr/include/rocprim'))
assert(has_rocprim or not get_option('rocprim').enabled(), 'the rocPRIM peer needs its headers')
rocprim_command = ['env', 'HIP_PLATFORM=amd', hipcc, '-O3', '-std=c++17', '-shared', '-fPIC', '-Wall', '-Wextra',
                   '-I' + meson.project_source_root()]
foreach architecture : get_option('rocprim_archs')
  rocprim_command += '--offload-arch=' + architecture
endforeach
