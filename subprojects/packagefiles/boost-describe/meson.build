project('boost-describe', 'cpp', version: '1.86.0')

boost_describe_dep = declare_dependency(include_directories: 'include')
