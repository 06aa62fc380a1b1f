# Suites: "portable" tests also run under the sanitizers, "threads" under TSan, "gpu" needs a GPU,
# "torch" needs PyTorch, "python" is the package, and "project" checks headers, packaging, "docs" and each "release".
# scripts/check runs "slow" tests only when they are named, and "tree" tests after any edit.
doctest = dependency('doctest', include_type: 'system', required: false, allow_fallback: not cpp.has_header('doctest/doctest.h'))
if not doctest.found()
  cpp.has_header('doctest/doctest.h', required: true)
endif
if not simdjson.found()
  error('The tests need simdjson; install it, or give -Dtests=false')
endif

# For files that define a macro before they include runsheet, which `test_args` may include first.
support_alone = declare_dependency(
  include_directories: '.',
  link_with: static_library('support', 'support/support.cpp', 'support/doctest_main.cpp', dependencies: [doctest, simdjson], override_options: 'optimization=0'),
  dependencies: [doctest, simdjson, runsheet_alone],
)
support = declare_dependency(dependencies: [support_alone, test_args])

# The stand-in driver and CUPTI have a folder to themselves, which must get onto no search path: they
# are neither linked nor a test's "depends", and are found only by tests that ask for them.
machine = shared_library('stand_in_machine', 'cuda/stand_in/machine.cpp', 'cuda/stand_in/records.cpp', 'cuda/stand_in/streams.cpp',
  dependencies: [simdjson, system_libraries])
subdir('cuda/stand_in')

define = '-D@0@="@1@"'
recordings = define.format('RECORDINGS', meson.current_source_dir() / 'cuda/recordings')

replay = executable('replay', 'cuda/replay.cpp', dependencies: [runsheet_dep, stand_in], link_depends: stand_in_libraries, override_options: 'optimization=0')
loader_subject = executable('loader_subject', 'cuda/loader_subject.cpp', dependencies: [runsheet_dep, stand_in])
subject = executable('subject', 'harness/subject.cpp', 'harness/shapes.cpp', cpp_args: recordings, dependencies: [runsheet_main_dep, stand_in], link_depends: stand_in_libraries)
plain_program = executable('plain_program', 'cuda/plain_program.cpp', cpp_args: recordings, dependencies: [system_libraries, stand_in], link_depends: stand_in_libraries)
full_disk = shared_module('full_disk', 'harness/full_disk.cpp', override_options: 'b_sanitize=none')
named_like_torch = shared_library('torch_cpu', 'cuda/named_like_torch.cpp')
plugins = {}
foreach name : ['PLUGIN_A', 'PLUGIN_B']
  plugins += {name: shared_module(name.to_lower(), 'record/plugin.cpp', gnu_symbol_visibility: 'hidden', dependencies: runsheet_alone)}
endforeach
visible_plugin = shared_module('visible_plugin', 'record/plugin.cpp', dependencies: runsheet_alone)

# "uses" names the programs and libraries that a test runs; each becomes a macro with its path.
harness = {'uses': {'SUBJECT': subject, 'FULL_DISK': full_disk, 'MACHINE': machine}}
tests = {
  'schema/fields': {},
  'schema/arithmetic': {},
  'schema/members': {},
  'schema/declarations': {},
  'format/writers': {},
  'format/allocation': {'suites': 'project'},
  'format/read': {},
  'format/prometheus': {},
  'format/symbols': {},
  'format/fast_math': {'arguments': '-ffast-math', 'suites': 'project'},
  'record/fork': {'uses': {'VISIBLE_PLUGIN': visible_plugin}},
  'record/recorder': {'uses': plugins, 'sources': 'record/compiled_out.cpp', 'suites': ['portable', 'threads']},
  'record/intervals': {'suites': ['portable', 'threads']},
  'record/undisturbed': {'suites': 'project'},
  'record/event_log': {'suites': ['portable', 'threads']},
  'record/events': {'suites': ['portable', 'threads']},
  'measure/timed_run': {},
  'measure/sampling': {},
  'judge/judge': {},
  'measure/sample_row': {},
  'measure/system_probes': {},
  'cuda/interval_union': {},
  'cuda/replay': {'uses': {'REPLAY': replay, 'LOADER_SUBJECT': loader_subject}, 'links': stand_in},
  'cuda/cuda_probe': {'uses': {'NAMED_LIKE_TORCH': named_like_torch}, 'links': stand_in, 'suites': ['portable', 'threads']},
  'cuda/details': {'links': stand_in, 'suites': ['portable', 'threads']},
  'cuda/first_use': {'uses': {'NAMED_LIKE_TORCH': named_like_torch}, 'links': stand_in},
  'harness/results': harness,
  'harness/structs': {'uses': {'SUBJECT': executable('structs', 'harness/structs.cpp', dependencies: runsheet_main_dep)}},
  'harness/flags': harness,
  'harness/gpu_flags': harness,
  'harness/sampling': harness,
  'harness/rounds': harness,
  'harness/measuring': harness,
  'harness/thread_team': {'suites': ['portable', 'threads']},
  'harness/settings': harness,
  'harness/accidents': harness,
  'harness/isolation': harness,
  'harness/resume': harness,
  'harness/durability': harness,
  'harness/table': harness,
  'harness/handoff': harness,
}
skips = {}
redis_server = find_program('redis-server', required: false)
if hiredis.found() and redis_server.found()
  tests += {'measure/timed_cache': {'uses': {'REDIS_EXAMPLE': redis_example}, 'links': hiredis}}
else
  skips += {'measure/timed_cache': 'hiredis and redis-server'}
endif
if httplib.found() and find_program('prometheus', required: false).found()
  tests += {'format/scrape': {'uses': {'SERVICE_EXAMPLE': service_example}, 'links': httplib, 'suites': ['project', 'slow']}}
else
  skips += {'format/scrape': 'cpp-httplib and Prometheus'}
endif
if find_program('valgrind', required: false).found() and find_program('mpiexec.mpich', required: false).found()
  tests += {'harness/launchers': harness + {'suites': 'project'}}
else
  skips += {'harness/launchers': 'Valgrind and MPICH'}
endif
has_counting = find_program('valgrind', required: false).found() and find_program('heaptrack', required: false).found() and has_analyzer
if has_counting
  counted = executable('counted', 'harness/counted.cpp', dependencies: runsheet_main_dep, override_options: 'optimization=2')
  tests += {'harness/counting': {'uses': {'SUBJECT': counted, 'RUNSHEET': analyzer, 'OTHER_NEW': shared_module('other_new', 'harness/other_new.cpp')},
    'arguments': define.format('FORGET_MACHINE_SPEED', meson.current_source_dir() / 'support/forget_machine_speed'), 'suites': ['project', 'slow']}}
else
  skips += {'harness/counting': 'Valgrind, heaptrack and the runsheet program'}
endif
if google_benchmark.found()
  tests += {'harness/google_benchmark': {'uses': {'GOOGLE_EXAMPLE': google_example}}}
else
  skips += {'harness/google_benchmark': 'Google Benchmark'}
endif

foreach name, details : tests
  arguments = [details.get('arguments', []), recordings, '-DOPTIMIZED=' + (get_option('optimization') != '0').to_string()]
  needed = []
  foreach macro, target : details.get('uses', {})
    arguments += define.format(macro, target.full_path())
    needed += target
  endforeach
  # The rest is optimised in the programs that these tests run.
  optimised = name in ['schema/arithmetic', 'format/writers', 'format/allocation', 'format/fast_math',
    'record/recorder', 'record/undisturbed', 'measure/timed_run', 'measure/sample_row', 'measure/system_probes']
  program = executable(name.underscorify(), name + '_test.cpp', details.get('sources', []),
    cpp_args: arguments, dependencies: [name == 'record/recorder' ? support_alone : support, details.get('links', [])], link_depends: stand_in_libraries,
    override_options: optimised ? [] : 'optimization=0')
  test(name, program, depends: needed, suite: details.get('suites', 'portable'), timeout: 300)
endforeach

if has_nvcc and cpp.has_header('doctest/doctest.h')
  real_cupti = {}
  foreach include, library : {'include': 'lib64', 'extras/CUPTI/include': 'extras/CUPTI/lib64'}
    if import('fs').exists(toolkit / include / 'cupti.h') and import('fs').exists(toolkit / library / 'libcupti.so')
      real_cupti = {'has_profiler': import('fs').exists(toolkit / include / 'cupti_range_profiler.h'), 'arguments': ['-I' + toolkit / include, define.format('REAL_CUPTI', toolkit / library / 'libcupti.so'),
        define.format('DRIVER_STUB', toolkit / 'lib64/stubs/libcuda.so')]}
    endif
  endforeach
  if real_cupti.has_key('arguments')
    # The range profiler came with CUPTI 12.6 Update 2.
    abi = cuda_objects.process('cuda/abi_test.cu', real_cupti['has_profiler'] ? 'cuda/profiler_abi_test.cu' : [], extra_args: real_cupti['arguments'])
    test('cuda/abi', executable('cuda_abi', abi, dependencies: [support, cuda_runtime], link_language: 'cpp'), suite: 'project')
  else
    skips += {'cuda/abi': 'CUPTI in the CUDA toolkit'}
  endif
else
  skips += {'cuda/abi': 'nvcc and doctest'}
endif

if has_analyzer
  subdir('analyzer')
else
  skips += {'analyzer': ', '.join(lacking)}
endif
subdir('torch')

in_scratch = find_program('support/in_scratch.sh')
tool_targets = [has_analyzer ? analyzer : [], has_pybind11 ? python_package : []]
tool_paths = [meson.project_build_root() / 'tools/runsheet', meson.project_build_root() / 'tools/runsheet-torch']
# runsheet-torch takes the first python3 on the path.
tool_paths += has_torch ? python.full_path() : []

shared_cudart = has_nvcc ? cpp.find_library('cudart', dirs: [toolkit / 'lib64', toolkit / 'lib'], required: false) : dependency('', required: false)
has_gpu_tests = shared_cudart.found() and has_analyzer and find_program('patchelf', required: false).found()
if has_gpu_tests
  subdir('gpu')
else
  skips += {'gpu/all': 'nvcc, patchelf and the runsheet program'}
endif
if has_nvcc
  foreach chip : ['sm_75', 'sm_90']
    test('doctor/ptx/' + chip, find_program(toolkit / 'bin/ptxas'), suite: 'project',
      args: ['--warning-as-error', '--gpu-name', chip, '--output-file', '/dev/null', files('../tools/doctor/spin.ptx')])
  endforeach
else
  skips += {'doctor/ptx': 'ptxas'}
endif
subdir('python')
subdir('release')
subdir('project')

foreach name, needs : skips
  test(name, find_program('sh'), args: ['-c', 'echo "skipped: $0 needs $1"; exit 77', name, needs],
    suite: {'gpu/all': 'gpu', 'torch': 'torch'}.get(name, 'project'))
endforeach
