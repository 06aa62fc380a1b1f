# doctest's own meson.build offers <doctest.h>, where distributions install <doctest/doctest.h>.
project('doctest', 'cpp', version: '2.4.12')

doctest_dep = declare_dependency(include_directories: '.')
