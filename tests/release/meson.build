release = meson.current_source_dir() / '0.1.0'
second = meson.current_source_dir() / '0.2.0'
test('release/names', executable('release_names', release / 'names.cpp', release / 'names_compiled_out.cpp', '0.3.0/declarations.cpp',
  google_benchmark.found() ? release / 'names_google.cpp' : [],
  embedded_python.found() ? release / 'names_torch.cpp' : [],
  cpp_args: define.format('RELEASE', release),
  dependencies: [support_alone, google_benchmark, embedded_python],
  gnu_symbol_visibility: 'hidden',
  override_options: 'optimization=0',
), suite: ['project', 'release'])

bench = executable('bench', release / 'bench.cpp', dependencies: runsheet_main_dep)
release_programs = {'bench': bench}
checks = {'flags/bench': [release / 'flags.sh', 'bench']}
foreach name : ['traits', 'schemas', 'benchmarks']
  release_programs += {name: executable(name, second / name + '.cpp', dependencies: runsheet_main_dep, override_options: 'optimization=0')}
  checks += has_analyzer ? {name: [second / name + '.sh']} : {}
endforeach
if has_analyzer
  stored = meson.current_source_dir() / 'stored.sh'
  checks += {'flags/runsheet': [release / 'flags.sh', 'runsheet'], 'flags/0.3.0': [meson.current_source_dir() / '0.3.0/flags.sh'],
    'stored/0.1.0': [stored, release], 'stored/0.2.0': [stored, second], 'stored/0.3.0': [stored, meson.current_source_dir() / '0.3.0']}
else
  skips += {'release/stored': ', '.join(lacking)}
endif
if has_torch
  checks += {'flags/runsheet-torch': [release / 'flags.sh', 'runsheet-torch']}
else
  skips += {'release/flags/runsheet-torch': 'PyTorch'}
endif
if has_pybind11 and has_analyzer
  foreach name, command : {'package': [second / 'package.sh'], 'package/0.3.0': ['python3', '-B', files('0.3.0/package.py')]}
    test('release/' + name, in_scratch, args: command, depends: tool_targets, suite: ['project', 'release'],
      timeout: 300, env: {'PROGRAMS': ':'.join([python.full_path()] + tool_paths), 'PYTHONPATH': meson.project_build_root() / 'python'})
  endforeach
else
  skips += {'release/package': 'pybind11 and the runsheet program'}
endif
program_paths = tool_paths
release_targets = []
foreach name, program : release_programs
  release_targets += program
  program_paths += program.full_path()
endforeach
foreach name, command : checks
  test('release/' + name, in_scratch, args: command, depends: [release_targets, tool_targets], suite: ['project', 'release'] + (name.endswith('torch') ? ['slow'] : []), timeout: 300,
    env: {'RELEASE': release, 'PROGRAMS': ':'.join(program_paths)})
endforeach
