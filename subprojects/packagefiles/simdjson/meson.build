project('simdjson', 'cpp', version: '3.10.1')

threads = dependency('threads')
simdjson = static_library('simdjson', 'src/simdjson.cpp',
  include_directories: ['include', 'src'],
  dependencies: threads,
  override_options: ['warning_level=0', 'werror=false'],
)
simdjson_dep = declare_dependency(
  include_directories: 'include',
  link_with: simdjson,
  dependencies: threads,
)
