if embedded_python.found()
  compile_probes = executable('compile_probes', 'compile_probes.cpp',
    cpp_args: ['-DPYTHON="@0@"'.format(python.full_path()), '-DEXAMPLES="@0@"'.format(meson.project_source_root() / 'examples')],
    dependencies: [runsheet_dep, embedded_python],
    gnu_symbol_visibility: 'hidden',
    build_by_default: false,
  )
  benchmark('compile_probes', compile_probes, workdir: meson.current_build_dir(), timeout: 0, verbose: true)
endif

if has_analyzer
  ab_subject = executable('ab_subject', 'ab_subject.cpp', dependencies: runsheet_main_dep, build_by_default: false)
  benchmark('ab_gate', find_program('ab_gate.sh'), args: [analyzer, ab_subject], timeout: 0, verbose: true)
endif
