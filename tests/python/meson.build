has_pytest = has_pybind11 and has_analyzer and run_command(python, '-c', 'import pytest', check: false).returncode() == 0
if not has_pytest
  skips += {'python': 'pytest, pybind11 and the runsheet program'}
  subdir_done()
endif

twin = executable('twin', 'twin.cpp', dependencies: runsheet_main_dep, override_options: 'optimization=0')
python_paths = {'PROGRAMS': ':'.join([twin.full_path(), python.full_path()] + tool_paths), 'PYTHONPATH': meson.project_build_root() / 'python', 'STAND_IN_FOLDER': stand_in_folder}
groups = {'package': ['test_bench.py', 'test_calls.py', 'test_fixture.py', 'test_schema.py', 'test_suite.py', 'test_variants.py', 'test_cuda.py']}
if has_torch and has_chartjs
  groups += {'compiles': ['test_compiles.py', 'test_operators.py', 'test_traces.py'], 'jobs': ['test_jobs.py'], 'nightly': ['test_nightly.py']}
else
  skips += {'python/compiles': 'PyTorch and Chart.js'}
endif
foreach name, modules : groups
  test('python/' + name, in_scratch, args: ['python3', '-B', '-m', 'pytest', '-q', '-p', 'no:cacheprovider', files(modules)],
    env: python_paths, depends: [twin, replay, tool_targets], suite: name == 'package' ? 'python' : ['python', 'torch', 'slow'], timeout: 600, priority: 1)
endforeach

if find_program('micromamba', 'mamba', 'conda', required: false).found()
  foreach version, way : {'3.10': 'folder', '3.14': 'git'}
    test('python/wheel/' + version, in_scratch, args: [files('wheel.sh'), meson.project_source_root(), version, way],
      env: {'PROGRAMS': twin.full_path(), 'WERROR': get_option('werror').to_string()},
      depends: twin, suite: ['python', 'slow'], timeout: 1500, priority: 1)
  endforeach
else
  skips += {'python/wheel': 'micromamba, mamba or conda'}
endif
