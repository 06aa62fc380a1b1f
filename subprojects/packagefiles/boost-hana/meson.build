project('boost-hana', 'cpp', version: '1.86.0')

boost_hana_dep = declare_dependency(include_directories: 'include')
