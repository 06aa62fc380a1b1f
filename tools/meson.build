simdjson = dependency('simdjson', include_type: 'system', required: false, allow_fallback: true)
cli11 = dependency('CLI11', include_type: 'system', required: false, allow_fallback: true)
sqlite = dependency('sqlite3', include_type: 'system', required: false)
zlib = dependency('zlib', include_type: 'system', required: false)
# Debian's range-v3 is found only through CMake, so the header decides.
range_v3 = declare_dependency()
if only_wraps or not cpp.has_header('range/v3/version.hpp')
  range_v3 = dependency('range-v3', include_type: 'system', required: false, allow_fallback: true)
endif
lacking = []
foreach name, found : {
  'simdjson': simdjson.found(),
  'CLI11': cli11.found(),
  'SQLite': sqlite.found(),
  'zlib': zlib.found(),
  'range-v3': range_v3.found(),
  'Boost.Math': cpp.has_header('boost/math/distributions/students_t.hpp', dependencies: boost),
  'Boost.Sort': cpp.has_header('boost/sort/pdqsort/pdqsort.hpp', dependencies: boost),
}
  lacking += found ? [] : name
endforeach

program_folder = is_wheel ? package_folder / 'bin' : get_option('bindir')
helper_folder = is_wheel ? program_folder : get_option('libdir') / 'runsheet'

has_analyzer = lacking.length() == 0
has_chartjs = import('fs').is_file(get_option('chartjs'))
if has_analyzer
  # It is loaded into programs whose own libstdc++ may be older, as conda's can be.
  injection = shared_module('runsheet-injection', 'injection/main.cpp',
    dependencies: runsheet_dep,
    gnu_symbol_visibility: 'hidden',
    link_args: ['-static-libstdc++', '-static-libgcc', '-Wl,--exclude-libs,ALL', '-Wl,-z,nodelete'],
    override_options: 'b_sanitize=none',
    install: top_level,
    install_dir: helper_folder,
  )
  embedded_ptx = custom_target('embedded_ptx',
    output: 'embedded_ptx.cpp',
    command: [find_program('../scripts/embed'), 'spin_ptx=', files('doctor/spin.ptx')],
    capture: true,
  )
  doctor_host = static_library('doctor-host', 'doctor/host.cpp',
    cpp_args: '-DRUNSHEET_VERSION="@0@"'.format(meson.project_version()),
    dependencies: runsheet_dep,
  )
  doctor = executable('runsheet-doctor', 'doctor/main.cpp', 'doctor/gpu.cpp', embedded_ptx,
    link_with: doctor_host,
    dependencies: runsheet_dep,
    install: top_level,
    install_dir: helper_folder,
  )
  subdir('analyzer')
  analyzer = executable('runsheet', 'analyzer/main.cpp', embedded_page,
    cpp_args: [
      '-DRUNSHEET_VERSION="@0@"'.format(meson.project_version()),
      '-DRUNSHEET_LIBRARY_FOLDER="@0@"'.format('..' / get_option('libdir') / 'runsheet'),
    ],
    link_depends: [injection, doctor],
    dependencies: analyzer_dep,
    install: top_level,
    install_dir: program_folder,
  )
  if not has_chartjs
    message('Chart.js was not found, so `runsheet html` is left out; see the option chartjs')
  endif
else
  message('The runsheet program is left out, since these were not found: ' + ', '.join(lacking))
endif

if top_level and has_pybind11 and not is_wheel
  configure_file(
    input: '../python/launcher.py',
    output: 'runsheet-torch',
    configuration: {'PACKAGE_FOLDER': '..' / helper_folder, 'PYTHON_VERSION': python.language_version()},
    install_dir: program_folder,
  )
endif
