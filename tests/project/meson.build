source = meson.project_source_root()
compiler = [cpp.cmd_array(), '-std=c++20', '-I' + source / 'include']
foreach wrap : ['boost-describe', 'boost-hana', 'boost-mp11', 'cli11', 'range-v3', 'simdjson']
  compiler += '-isystem' + source / 'subprojects' / wrap / 'include'
endforeach

foreach name : [
  'array_member', 'base_left_out', 'body_by_value', 'body_undescribed', 'const_member',
  'counter_of_text', 'counter_without_metric', 'distribution_of_text', 'member_left_out', 'mistake_in_a_benchmark',
  'not_described', 'probe_undescribed', 'reserved_event_key', 'same_key', 'same_key_in_base', 'same_per_iteration_key',
  'two_probes_one_key', 'undescribed_base', 'undescribed_enum', 'undescribed_struct',
  'unsupported_type', 'unusable_name',
]
  test('compile_fail/' + name, find_program('one_error.sh'),
    args: [files('../compile_fail' / name + '.cpp'), compiler], suite: 'portable', timeout: 120)
endforeach

foreach folder : ['.', 'schema', 'format', 'record', 'metrics', 'measure', 'cuda', 'process', 'harness']
  test('headers/' + folder, find_program('headers_alone.sh'), args: [source / 'include/runsheet' / folder, compiler],
    suite: folder == '.' ? 'portable' : 'project', timeout: 600)
endforeach
if has_pybind11
  test('headers/torch', find_program('headers_alone.sh'), args: [source / 'include/runsheet/torch', compiler, pybind11_arguments],
    suite: 'project', timeout: 600)
endif
if has_analyzer
  test('headers/report', find_program('headers_alone.sh'), args: [source / 'include/runsheet/report', compiler],
    suite: 'project', timeout: 900, priority: 1)
endif
test('layers', find_program('layers.sh'), args: [source, compiler], suite: 'project', timeout: 120)
test('docs', find_program('docs.sh'), args: [source, examples['schemas'], examples['codec'], has_analyzer ? analyzer : []], suite: 'project')

ways = {'subproject': [], 'wraps': [], 'pkg-config': [], 'cmake': [], 'g++': ['cpp', cpp.cmd_array()[-1]]}
if has_nvcc
  ways += {'nvcc': ['cu', nvcc.full_path()]}
endif
foreach way, arguments : ways
  test('consumer/' + way, find_program('consumers.sh'), args: [way, source, meson.project_build_root(), arguments],
    depends: [runsheet_main, has_analyzer ? analyzer : []], suite: 'project', timeout: 900, priority: 1)
endforeach

quickly = ['--repeat', '2', '--iterations-per-run', '1']
foreach name, run : {
  'codec': ['"tokens":[256,256],"input_bytes":[1024,1024]', quickly],
  'demo': ['demo/count/words=100000/by=hash', quickly],
  'axes': ['axes/sort/type=double/order=shuffled/size=10000', quickly],
  'own_probe': ['"heap_growth":[', quickly + '--profile-heap'],
  'gpu_counters': ['"multiplies":[null]', quickly],
  'recording': ['"plans":[2,2],"strategies":[{"plain":1,"tiled":1},', quickly],
  'schemas': ['0.003,,7,all_reduce,4,0', []],
  'timed_run': ['4000000 bytes in', []],
  'events': ['"scope":"0/0","rule":"fold_constants","nodes_removed":3,"graph":"artifacts/', []],
}
  test('example/' + name, find_program('run_example.sh'), args: [run[0], examples[name], run[1]], suite: 'project', timeout: 120)
endforeach
