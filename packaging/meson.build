pkgconfig = import('pkgconfig')
# Not -pthread, which nvcc rejects.
pkgconfig.generate(
  name: 'runsheet',
  description: 'Typed metrics, timed runs and result sheets; needs C++20 and Boost 1.81',
  libraries: ['-lpthread', '-ldl'],
)
pkgconfig.generate(
  name: 'runsheet-main',
  description: 'runsheet with runsheet::main compiled once',
  libraries: ['-L${libdir}', '-lrunsheet-main'],
  requires: 'runsheet',
  extra_cflags: '-DRUNSHEET_COMPILED_MAIN',
)

# Paths are relative to the config file, so that an installed tree can be moved.
cmake_dir = get_option('libdir') / 'cmake' / 'runsheet'
to_prefix = '.'
foreach unused : cmake_dir.split('/')
  to_prefix = to_prefix / '..'
endforeach
foreach name : ['runsheetConfig.cmake', 'runsheetConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'VERSION': meson.project_version(),
      'INCLUDE_DIR': to_prefix / get_option('includedir'),
    },
    install_dir: cmake_dir,
  )
endforeach
install_data('runsheetUsage.cmake', install_dir: cmake_dir)
