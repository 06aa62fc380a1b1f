project('runsheet', 'cpp',
  version: '0.3.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'warning_level=3', 'buildtype=debugoptimized', 'debug=false', 'pkgconfig.relocatable=true'],
)

cpp = meson.get_compiler('cpp')
top_level = not meson.is_subproject()
is_wheel = get_option('wheel')
only_wraps = get_option('wrap_mode') == 'forcefallback'

if top_level
  add_project_arguments('-Wconversion', '-Wshadow', language: 'cpp')
endif

# g++ then collects its garbage less often, which is a seventh quicker for a third more memory.
if cpp.get_id() == 'gcc' and get_option('optimization') != '0'
  add_project_arguments('--param=ggc-min-heapsize=1048576', language: 'cpp')
endif

# Debian 12's default Boost has no Describe, and WrapDB has no Boost, so three wraps stand in.
boost = dependency(only_wraps ? '' : 'boost', version: '>=1.81', include_type: 'system', required: false)
if not boost.found() and not only_wraps and cpp.compiles('''#include <boost/version.hpp>
    static_assert(BOOST_VERSION >= 108100, "");''', name: 'Boost 1.81 on the include path')
  # Meson does not look where only the compiler does, as in a conda environment.
  boost = declare_dependency()
elif not boost.found()
  boost = declare_dependency(dependencies: [
    dependency('boost-describe', include_type: 'system'),
    dependency('boost-hana', include_type: 'system'),
    dependency('boost-mp11', include_type: 'system'),
  ])
endif

# Both are part of libc from glibc 2.34 on.
system_libraries = [dependency('threads'), cpp.find_library('dl', required: false)]

runsheet_dep = declare_dependency(
  include_directories: include_directories('include'),
  dependencies: [boost, system_libraries],
)
meson.override_dependency('runsheet', runsheet_dep)

runsheet_main = static_library('runsheet-main', 'src/main.cpp', 'src/flags.cpp',
  cpp_args: '-DRUNSHEET_COMPILED_MAIN',
  dependencies: runsheet_dep,
  override_options: 'cpp_std=c++20',
  build_by_default: top_level,
  install: top_level and not is_wheel,
)
runsheet_main_dep = declare_dependency(
  compile_args: '-DRUNSHEET_COMPILED_MAIN',
  link_with: runsheet_main,
  dependencies: runsheet_dep,
)
meson.override_dependency('runsheet-main', runsheet_main_dep)

if is_wheel
  subdir('python')
  subdir('tools')
  assert(has_analyzer, 'The package needs ' + ', '.join(lacking))
elif top_level
  install_subdir('include/runsheet', install_dir: get_option('includedir'))
  subdir('packaging')
  subdir('python')
  subdir('tools')
  if get_option('examples') or get_option('tests')
    # The library and the programs above are built as a user's would be.
    runsheet_alone = runsheet_dep
    test_args = declare_dependency(compile_args: get_option('test_args').split())
    runsheet_dep = declare_dependency(dependencies: [runsheet_dep, test_args])
    runsheet_main_dep = declare_dependency(dependencies: [runsheet_main_dep, test_args])
    subdir('examples')
    if get_option('tests')
      subdir('tests')
      subdir('benchmarks')
    endif
  endif
elif get_option('program')
  subdir('tools')
  assert(has_analyzer, 'The runsheet program needs ' + ', '.join(lacking))
  meson.override_find_program('runsheet', analyzer)
endif
