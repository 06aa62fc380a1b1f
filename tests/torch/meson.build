torch_state = not has_pybind11  ? [] : run_command(python, '-c', '''
import importlib.util, torch
print(torch.__version__.startswith("2.13.") and bool(importlib.util.find_spec("redis")))
''', check: false).stdout().split()
has_torch = torch_state.length() == 1

torch_arguments = [
  define.format('TORCH_TESTS', meson.current_source_dir()),
  define.format('EXAMPLES', meson.project_source_root() / 'examples'),
]
if has_analyzer
  torch_arguments += define.format('RUNSHEET', analyzer.full_path())
endif
names = []
if has_torch
  torch_arguments += [define.format('PYTHON', python.full_path()), define.format('RUNSHEET_TORCH', meson.project_build_root() / 'tools/runsheet-torch')]
  names = torch_state[0] == 'True' and embedded_python.found() and redis_server.found() ? ['probes', 'program', 'remote_cache'] : []
endif
if names.length() == 0
  skips += {'torch': 'redis-server, and PyTorch 2.13 with redis-py, which scripts/install-pytorch gets'}
endif

foreach name : names
  program = executable('torch_' + name, name + '_test.cpp', cpp_args: torch_arguments,
    dependencies: [support, name == 'probes' ? embedded_python : []], gnu_symbol_visibility: 'hidden', override_options: 'optimization=0')
  test('torch/' + name, program, depends: [python_package, has_analyzer ? analyzer : []], suite: ['torch', 'slow'], timeout: 1200, priority: 2)
endforeach
if names.length() != 0
  test('torch/example', find_program('../project/run_example.sh'), suite: ['torch', 'slow'], timeout: 300,
    args: ['"dynamo_calls_captured":2,"dynamo_unique_graphs":1,', torch_example, python.full_path()])
endif
