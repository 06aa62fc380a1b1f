# The build folder gets a whole package too, for runsheet-torch and the tests.
python_package = [python.extension_module('_core', '../core/module.cpp',
  cpp_args: '-DRUNSHEET_VERSION="@0@"'.format(meson.project_version()),
  include_directories: '../../src',
  dependencies: [runsheet_main_dep, pybind11],
  install: true,
  install_dir: package_folder,
)]
foreach name : [
  '__init__.py', '_answers.py', '_axes.py', '_bench.py', '_body.py', '_comparison.py', '_core.pyi', '_errors.py', '_flags.py',
  '_inputs.py', '_last_words.py', '_load.py', '_model.py', '_programs.py',
  '_pytest_case.py', '_pytest_plugin.py', '_result.py', '_schema.py', '_state.py', '_suite.py', '_totals.py', '_types.py', '_watch.py', 'py.typed',
]
  python_package += import('fs').copyfile(name, install: true, install_dir: package_folder)
endforeach
subdir('_torch')
