# Only the headers, so that nothing of CLI11's is built or installed along with a consumer.
project('cli11', 'cpp', version: '2.5.0')

cli11_dep = declare_dependency(include_directories: 'include')
