project('boost-mp11', 'cpp', version: '1.86.0')

boost_mp11_dep = declare_dependency(include_directories: 'include')
