analyzer_arguments = [define.format('RUNSHEET', analyzer.full_path()), define.format('FILES', meson.current_source_dir() / 'files')]
uses_subject = {'uses': {'SUBJECT': subject}}
analyzer_tests = {
  'parts': {'links': analyzer_dep},
  'input': {},
  'importers': {'uses': google_benchmark.found() ? {'GOOGLE_EXAMPLE': google_example} : {}},
  'google_versions': {},
  'timing_tools': {},
  'pytorch_files': {},
  'traces': {},
  'sheet': uses_subject,
  'compare': {},
  'verdicts': {},
  'caches': {},
  'laws': {},
  'ab': uses_subject,
  'turns': {'uses': {'DUELIST': executable('duelist', 'duelist.cpp', dependencies: runsheet_main_dep, override_options: 'optimization=0')}},
  'any_program': {'uses': google_benchmark.found() ? {'GOOGLE_EXAMPLE': google_example} : {}},
  'history': {},
  'compiles': {},
  'speedup': {},
  'sql': uses_subject,
  'doctor': {'links': [declare_dependency(link_with: doctor_host), stand_in]},
  'profile': {'uses': {'SUBJECT': subject, 'PLAIN_PROGRAM': plain_program}},
}

if find_program('git', required: false).found() and find_program('cmake', required: false).found()
  analyzer_tests += {'revisions': {}, 'bisect': {}}
else
  skips += {'analyzer/revisions': 'git and CMake'}
endif

if find_program('valgrind', required: false).found()
  layout_main = static_library('layout_main', 'layout/main.cpp', dependencies: runsheet_main_dep)
  layouts = {}
  foreach name, shape : {'PLAIN': [1, 0, 300], 'PADDED': [33, 0, 300], 'DIVIDING': [33, 1, 300], 'LONGER': [33, 0, 3000]}
    layouts += {name: executable('layout_' + name.to_lower(), 'layout/kernel.cpp', link_whole: layout_main, dependencies: runsheet_main_dep,
      cpp_args: ['-gdwarf-4', '-DPADDING=@0@'.format(shape[0]), '-DDIVIDES=@0@'.format(shape[1]), '-DSTEPS=@0@'.format(shape[2])],
      override_options: 'optimization=2')}
  endforeach
  analyzer_tests += {'layout': {'uses': layouts, 'links': analyzer_dep, 'suites': ['project', 'slow']}}
else
  skips += {'analyzer/layout': 'Valgrind'}
endif

clickhouse_server = find_program('clickhouse-server', '/usr/sbin/clickhouse-server', required: false)
if clickhouse_server.found() and find_program('clickhouse-client', required: false).found()
  analyzer_tests += {'clickhouse': uses_subject + {'arguments': define.format('CLICKHOUSE_SERVER', clickhouse_server.full_path())}}
else
  skips += {'analyzer/clickhouse': 'clickhouse-server and clickhouse-client'}
endif

chromium = find_program('chromium', 'google-chrome', required: false)
if chromium.found() and has_chartjs
  in_browser = {'arguments': define.format('CHROMIUM', chromium.full_path())}
  analyzer_tests += {'html': in_browser + {'uses': {'EVENTS_EXAMPLE': examples['events']}}, 'html_view': in_browser}
else
  skips += {'analyzer/html': 'Chromium and Chart.js', 'analyzer/html_view': 'Chromium and Chart.js'}
endif

# Built either way, so that the linter sees it.
real_files = meson.project_source_root() / get_option('real_results')
analyzer_tests += {'real_files': {'arguments': define.format('REAL_FILES', real_files)}}
has_real_files = get_option('real_results') != '' and import('fs').is_dir(real_files / 'xla')
if not has_real_files
  skips += {'analyzer/real_files': 'result files of other projects, in the folder that the option real_results names'}
endif

foreach name, details : analyzer_tests
  arguments = [analyzer_arguments, details.get('arguments', [])]
  needed = [analyzer]
  foreach macro, target : details.get('uses', {})
    arguments += define.format(macro, target.full_path())
    needed += target
  endforeach
  program = executable('analyzer_' + name, name + '_test.cpp', cpp_args: arguments, dependencies: [support, details.get('links', [])], link_depends: stand_in_libraries, override_options: 'optimization=0')
  if name != 'real_files' or has_real_files
    test('analyzer/' + name, program, depends: needed, suite: details.get('suites', ['portable']) + ['analyzer'] + (name in ['clickhouse', 'html', 'html_view'] ? ['slow'] : []), timeout: 300)
  endif
endforeach

if cpp.get_id() == 'clang'
  executable('fuzz_importers', 'fuzz_importers.cpp',
    cpp_args: ['-fsanitize=fuzzer', '-D_GLIBCXX_ASSERTIONS'],
    link_args: '-fsanitize=fuzzer',
    dependencies: analyzer_dep,
    build_by_default: false,
  )
endif
