# nvcc runs through custom targets. Meson's own CUDA support floods it with our warning flags, and
# before 1.2.1 does not rebuild a .cu file when a header changes.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('nvcc'))
has_nvcc = false
if nvcc.found()
  toolkit = import('fs').parent(import('fs').parent(nvcc.full_path()))
  cudart = cpp.find_library('cudart_static', dirs: [toolkit / 'lib64', toolkit / 'lib'], required: get_option('nvcc'))
  nvcc_flags = ['-std=c++20', '-O2', '-I' + meson.project_source_root() / 'include']
  has_nvcc = cudart.found() and run_command(nvcc, nvcc_flags, '-x', 'cu', '--cuda', '-o', '/dev/null',
    meson.project_source_root() / 'include/runsheet/schema/fields.hpp',
    check: get_option('nvcc').enabled()).returncode() == 0
endif
if has_nvcc
  cuda_objects = generator(nvcc,
    output: '@BASENAME@.cu.o',
    depfile: '@BASENAME@.cu.d',
    arguments: nvcc_flags + (get_option('werror') ? ['--Werror=all-warnings'] : [])
      + ['@EXTRA_ARGS@', '-x', 'cu', '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
  cuda_runtime = [cudart, cpp.find_library('rt', required: false)]
elif not get_option('nvcc').disabled()
  message('No nvcc that can compile the headers was found, so CUDA examples and tests are left out')
endif

examples = {}
foreach name : ['codec', 'axes', 'own_probe', 'recording', 'gpu_counters', 'compiler_passes', 'existing_struct', 'ports']
  examples += {name: executable(name, name + '.cpp', dependencies: runsheet_main_dep)}
endforeach
# Those whose times say nothing are not optimised, which is quicker to build.
foreach name : ['schemas', 'timed_run', 'events', 'new_format']
  examples += {name: executable(name, name + '.cpp', dependencies: runsheet_dep, override_options: 'optimization=0')}
endforeach

if cpp.has_header('boost/unordered/unordered_flat_map.hpp', dependencies: boost)
  examples += {'hash_maps': executable('hash_maps', 'hash_maps.cpp', dependencies: runsheet_main_dep)}
endif
if has_analyzer
  examples += {'new_importer': executable('new_importer', 'new_importer.cpp', dependencies: analyzer_dep, override_options: 'optimization=0')}
endif

examples += {'demo': executable('demo', 'demo.cpp', has_nvcc ? cuda_objects.process('demo_gpu.cu') : [],
  dependencies: [runsheet_main_dep, has_nvcc ? cuda_runtime : []])}

if has_nvcc
  examples += {'port_reduce': executable('port_reduce', cuda_objects.process('port_reduce.cu', extra_args: '-DRUNSHEET_COMPILED_MAIN'),
    dependencies: [runsheet_main_dep, cuda_runtime], link_language: 'cpp')}
endif

hiredis = dependency('hiredis', include_type: 'system', required: false)
if hiredis.found()
  redis_example = executable('redis_cache', 'redis_cache.cpp', dependencies: [runsheet_main_dep, hiredis])
endif

httplib = dependency('cpp-httplib', method: 'pkg-config', include_type: 'system', required: false)
if httplib.found()
  service_example = executable('service', 'service.cpp', dependencies: [runsheet_dep, httplib], override_options: 'optimization=0')
endif

# Not through CMake, which would hand a conda compiler the system's headers.
google_benchmark = dependency('benchmark', method: 'pkg-config', include_type: 'system', required: false)
if google_benchmark.found()
  google_example = executable('google_benchmark', 'google_benchmark.cpp',
    dependencies: [runsheet_dep, google_benchmark])
endif

if embedded_python.found()
  torch_example = executable('torch_probes', 'torch_probes.cpp', dependencies: [runsheet_dep, embedded_python], override_options: 'optimization=0')
endif
