# Whatever environment is active when runsheet-torch runs needs only the same minor version of Python.
python = import('python').find_installation(get_option('python'), required: false)
has_pybind11 = false
if python.found()
  python_headers = python.dependency(required: false)
  # PyTorch's wheels carry pybind11's headers, and conda-forge's PyTorch brings its package.
  pybind11_folder = run_command(python, '-c', '''
import importlib.util, os
for name in ("pybind11", "torch"):
    spec = importlib.util.find_spec(name)
    folder = spec and os.path.join(os.path.dirname(spec.origin), "include")
    if folder and os.path.isdir(os.path.join(folder, "pybind11")):
        print(folder)
        break
''', check: false).stdout().strip()
  if python_headers.found()
    pybind11_arguments = ['-isystem' + python.get_path('include'), pybind11_folder == '' ? [] : '-isystem' + pybind11_folder]
    has_pybind11 = cpp.has_header('pybind11/pybind11.h', args: pybind11_arguments)
  endif
endif

if has_pybind11
  pybind11 = declare_dependency(compile_args: pybind11_arguments)
  package_folder = (is_wheel ? python.get_install_dir(pure: false) : get_option('libdir') / 'runsheet') / 'runsheet'
  subdir('runsheet')
  alias_target('torch-program', python_package)
else
  assert(not is_wheel, 'The package needs the headers of Python and pybind11')
  message('Python with its headers and pybind11 was not found, so runsheet-torch is left out')
endif

# For the tests and benchmarks that embed Python. An RPATH, unlike a RUNPATH, also serves the
# libraries that PyTorch opens.
embedded_python = dependency('', required: false)
if has_pybind11
  python_libraries = python.get_variable('LIBDIR', '/usr/lib')
  libpython = cpp.find_library('python' + python.language_version(), dirs: python_libraries, required: false)
  if libpython.found()
    embedded_python = declare_dependency(
      dependencies: [pybind11, libpython],
      link_args: ['-Wl,--disable-new-dtags', '-Wl,-rpath,' + python_libraries],
    )
  endif
endif
