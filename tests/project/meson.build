source = meson.project_source_root()
options = ['-std=c++20', '-I' + source / 'include']
foreach wrap : ['boost-describe', 'boost-hana', 'boost-mp11', 'cli11', 'range-v3', 'simdjson']
  options += '-isystem' + source / 'subprojects' / wrap / 'include'
endforeach
compiler = [cpp.cmd_array(), options]
# The build has compiled every header in some file. Where it is done again, clang is twice as quick.
clang = find_program('clang++-19', required: false)
quick_compiler = clang.found() ? [clang.full_path(), options] : compiler

foreach name : [
  'array_member', 'base_left_out', 'body_by_value', 'body_undescribed', 'const_member',
  'counter_of_text', 'counter_without_metric', 'distribution_of_text', 'member_left_out', 'mistake_in_a_benchmark',
  'not_described', 'probe_undescribed', 'reserved_event_key', 'same_key', 'same_key_in_base', 'same_per_iteration_key',
  'two_probes_one_key', 'undescribed_base', 'undescribed_enum', 'undescribed_struct',
  'unsupported_type', 'unusable_name', 'limit_on_text', 'falling_percentiles', 'undescribed_index', 'atomic_in_recorder',
  'record_without_index', 'read_string_view', 'same_prometheus_name', 'prometheus_name_of_a_sum', 'labelled_gauge', 'summed_condition', 'limit_in_other_unit',
  'timed_by_a_gauge', 'types_with_too_few_names', 'body_for_each_thread', 'check_gives_a_number',
  'stray_declaration', 'body_member_named_time', 'three_unsupported',
]
  test('compile_fail/' + name, find_program('one_error.sh'),
    args: [files('../compile_fail' / name + '.cpp'), compiler, '-pthread', '-D_FILE_OFFSET_BITS=64', get_option('test_args').split()],
    suite: 'portable', timeout: 120)
endforeach

foreach folder : ['.', 'schema', 'format', 'posix', 'terminal', 'record', 'metrics', 'results', 'judge', 'measure', 'cuda', 'suite', 'harness']
  test('headers/' + folder, find_program('headers_alone.sh'), args: [source / 'include/runsheet' / folder, folder == '.' ? compiler : quick_compiler],
    suite: ['project', 'slow'], timeout: 600)
endforeach
if has_pybind11
  test('headers/torch', find_program('headers_alone.sh'), args: [source / 'include/runsheet/torch', quick_compiler, pybind11_arguments],
    suite: ['project', 'slow'], timeout: 600)
endif
if has_analyzer
  test('headers/analyzer', find_program('headers_alone.sh'), args: [source / 'tools/analyzer', quick_compiler, '-I' + source / 'tools/analyzer'],
    suite: ['project', 'slow'], timeout: 900, priority: 1)
endif
test('other_containers', find_program('sh'), suite: 'project', timeout: 300, depends: runsheet_main,
  args: ['-c', '"$@" 2>&1 | grep "undefined.*same_glibcxx_debug"', 'sh', compiler, '-D_GLIBCXX_DEBUG', '-DRUNSHEET_COMPILED_MAIN',
    files('../../examples/codec.cpp'), runsheet_main.full_path(), '-o', meson.current_build_dir() / 'other_containers'])
test('layers', find_program('layers.sh'), args: [source, compiler], suite: ['project', 'tree'], timeout: 120)
test('docs', find_program('docs.sh'), args: [source, examples['schemas'], examples['codec'], has_analyzer ? analyzer : []], suite: ['project', 'docs', 'tree'], timeout: 120)

ways = {'subproject': [], 'wraps': [], 'archive': [], 'installed': [], 'cmake': []}
if has_nvcc
  ways += {'nvcc': nvcc.full_path(), 'installed': nvcc.full_path(), 'cmake': nvcc.full_path(), 'subproject': nvcc.full_path()}
else
  skips += {'consumer/nvcc': 'nvcc'}
endif
foreach way, arguments : ways
  test('consumer/' + way, in_scratch, args: [files('consumers.sh'), way, source, arguments],
    env: {'WERROR': get_option('werror').to_string()} + (clang.found() and way not in ['installed', 'nvcc'] ? {'CXX': clang.full_path()} : {}),
    suite: ['project', 'slow'], timeout: 900, priority: 1)
endforeach

pages = ['README.md']
if has_analyzer and has_chartjs and 'hash_maps' in examples
  pages += ['docs/analysis.md', 'docs/sql.md', 'docs/doctor.md', 'docs/regressions.md', 'docs/gpu-details.md', 'docs/guide-struct.md', 'docs/history.md']
  pages += google_benchmark.found() ? ['docs/guide-google-benchmark.md'] : []
  pages += has_counting ? ['docs/cpu-details.md', 'docs/changes.md', 'docs/guide-ci-gate.md'] : []
  pages += has_torch ? ['docs/python.md', 'docs/pytorch.md', 'docs/guide-slow-compile.md', 'docs/guide-nightly.md'] : []
  skips += has_torch ? {} : {'snippets/pytorch': 'PyTorch'}
else
  skips += {'snippets': 'the runsheet program with Chart.js, and Boost.Unordered'}
endif
programs = [subject, plain_program, release_programs['benchmarks']] + (has_counting ? [counted] : [])
program_paths = tool_paths
foreach program : programs
  program_paths += program.full_path()
endforeach
foreach page : pages
  test('snippets/' + import('fs').stem(page), in_scratch, args: [files('snippets.sh'), source, meson.project_build_root(), page],
    env: {'PROGRAMS': ':'.join(program_paths), 'PYTHONPATH': meson.project_build_root() / 'python'},
    depends: [runsheet_main, tool_targets, programs], suite: ['project', 'docs', 'slow'], timeout: 900, priority: 1)
endforeach

quickly = ['--repeat', '2', '--iterations-per-run', '1']
runs = {
  'codec': ['"tokens":[256,256],"input_bytes":[1024,1024]', quickly],
  'demo': ['demo/count/words=100000/by=hash', quickly],
  'axes': ['axes/sort/type=double/order=shuffled/size=10000', quickly],
  'own_probe': ['"heap_growth":[', quickly + '--profile-heap'],
  'gpu_counters': ['"multiplies":[null]', quickly],
  'recording': ['"plans":[2,2],"strategies":[{"plain":1,"tiled":1},', quickly],
  'compiler_passes': ['"folded_share":[0.25,0.25]', quickly],
  'existing_struct': ['"max_depth":[3,3],"waiting":[0,0]', quickly],
  'ports': ['17 ok', quickly],
  'schemas': ['0.003,,7,all_reduce,4,0', []],
  'timed_run': ['4000000 bytes in', []],
  'new_format': ['get_time_s=0.00025 put_time_s= hits=1 ', []],
  'events': ['"scope":"0/0","rule":"fold_constants","nodes_removed":3,"graph":"artifacts/', []],
}
if has_nvcc
  runs += {'port_reduce': ['ports/reduce/T=double/elements=65536', quickly + ['-k', '=65536']]}
endif
if has_analyzer
  runs += {'new_importer': ['make took 2 s', []]}
endif
foreach name, run : runs
  test('example/' + name, find_program('run_example.sh'), args: [run[0], examples[name], run[1]], suite: 'project', timeout: 120)
endforeach
