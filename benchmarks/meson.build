if embedded_python.found()
  compile_probes = executable('compile_probes', 'compile_probes.cpp',
    cpp_args: ['-DPYTHON="@0@"'.format(python.full_path()), '-DEXAMPLES="@0@"'.format(meson.project_source_root() / 'examples')],
    dependencies: [runsheet_dep, embedded_python],
    gnu_symbol_visibility: 'hidden',
    build_by_default: false,
  )
  run_target('measure-probes', command: compile_probes)
endif

if has_analyzer
  gate_subject = executable('gate_subject', 'gates/subject.cpp', dependencies: runsheet_main_dep, build_by_default: false)
  gate_google = google_benchmark.found() ? executable('gate_google', 'gates/google.cpp', dependencies: google_benchmark, build_by_default: false) : []
  gate_parts = [static_library('gate_caller', 'gates/caller.cpp', dependencies: runsheet_main_dep, build_by_default: false),
    static_library('gate_library', 'gates/library.cpp', dependencies: runsheet_dep, build_by_default: false)]
  run_target('measure-duels', command: [files('duels.py'), meson.project_build_root()], depends: [analyzer, gate_subject, gate_google, gate_parts, runsheet_main])
  run_target('measure-gates', command: [python.found() ? python : [], files('gates.py'), analyzer, gate_subject], depends: gate_google,
    env: {'PYTHONPATH': meson.project_build_root() / 'python'})
endif

# For `run`, which installs the peers.
peers = [google_benchmark]
foreach name : ['fmt', 'prometheus-cpp-core', 'RapidJSON', 'nlohmann_json']
  peers += dependency(name, include_type: 'system', required: false)
endforeach
# spdlog is fastest as headers alone, which its pkg-config file would turn off.
has_peers = cpp.has_header('spdlog/spdlog.h')
foreach peer : peers
  has_peers = has_peers and peer.found()
endforeach
if has_peers
  # Where a short loop lies can double its time, for either side.
  aligned = ['-falign-functions=64', cpp.get_supported_arguments('-falign-loops=64')]
  executable('cost', 'cost.cpp', 'json.cpp', 'recording.cpp', 'event_files.cpp', 'threads.cpp', 'decode.cpp', has_gpu_tests ? 'tracing.cpp' : [],
    cpp_args: [aligned, '-DSPDLOG_FMT_EXTERNAL'], dependencies: [runsheet_main_dep, peers, has_gpu_tests ? gpu_workloads : []], build_by_default: false)
  foreach name : ['grid', 'micro/micro_runsheet', 'builds/rebuild_runsheet']
    executable(name.split('/')[-1], name + '.cpp', cpp_args: aligned, dependencies: runsheet_main_dep, build_by_default: false)
  endforeach
  executable('least_cli11', 'builds/least_cli11.cpp', dependencies: cli11, build_by_default: false)
  static_library('libraries', 'builds/library_runsheet.cpp', 'builds/library_prometheus.cpp', 'builds/own_harness.cpp', dependencies: [runsheet_dep, peers], build_by_default: false)
  foreach name : ['micro/micro_google', 'builds/rebuild_google']
    executable(name.split('/')[-1], name + '.cpp', cpp_args: aligned, dependencies: google_benchmark, build_by_default: false)
  endforeach
endif
