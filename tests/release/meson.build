release = meson.current_source_dir() / '0.1.0'
test('release/names', executable('release_names', release / 'names.cpp', release / 'names_compiled_out.cpp',
  google_benchmark.found() ? release / 'names_google.cpp' : [],
  embedded_python.found() ? release / 'names_torch.cpp' : [],
  cpp_args: define.format('RELEASE', release),
  dependencies: [support_alone, google_benchmark, embedded_python],
  gnu_symbol_visibility: 'hidden',
  override_options: 'optimization=0',
), suite: ['project', 'release'])

bench = executable('bench', release / 'bench.cpp', dependencies: runsheet_main_dep)
traits = executable('traits', 'next/traits.cpp', dependencies: runsheet_main_dep, override_options: 'optimization=0')
schemas = executable('schemas', 'next/schemas.cpp', dependencies: runsheet_main_dep, override_options: 'optimization=0')
benchmarks = executable('benchmarks', 'next/benchmarks.cpp', dependencies: runsheet_main_dep, override_options: 'optimization=0')
checks = {'flags/bench': [release / 'flags.sh', 'bench']}
if has_analyzer
  checks += {'flags/runsheet': [release / 'flags.sh', 'runsheet'], 'stored': [meson.current_source_dir() / 'stored.sh'],
    'traits': [meson.current_source_dir() / 'next/traits.sh'], 'schemas': [meson.current_source_dir() / 'next/schemas.sh'],
    'benchmarks': [meson.current_source_dir() / 'next/benchmarks.sh']}
else
  skips += {'release/stored': ', '.join(lacking)}
endif
if has_torch
  checks += {'flags/runsheet-torch': [release / 'flags.sh', 'runsheet-torch']}
else
  skips += {'release/flags/runsheet-torch': 'PyTorch'}
endif
if has_pybind11 and has_analyzer
  test('release/package', in_scratch, args: meson.current_source_dir() / 'next/package.sh', depends: tool_targets, suite: ['project', 'release'],
    timeout: 300, env: {'PROGRAMS': ':'.join([python.full_path()] + tool_paths), 'PYTHONPATH': meson.project_build_root() / 'python'})
else
  skips += {'release/package': 'pybind11 and the runsheet program'}
endif
foreach name, command : checks
  test('release/' + name, in_scratch, args: command, depends: [bench, traits, schemas, benchmarks, tool_targets], suite: ['project', 'release'] + (name.endswith('torch') ? ['slow'] : []), timeout: 300,
    env: {'RELEASE': release, 'PROGRAMS': ':'.join([bench.full_path(), traits.full_path(), schemas.full_path(), benchmarks.full_path()] + tool_paths)})
endforeach
