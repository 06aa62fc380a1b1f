stand_in_libraries = [
  shared_library('cuda', 'driver.cpp', soversion: '1', link_with: machine, dependencies: system_libraries),
  shared_library('nvidia-ml', 'nvml.cpp', soversion: '1', link_with: machine),
]

# Two targets must differ in name, so each of these is its file name cut at another dot.
foreach name, suffix : {'cupti': 'so.12', 'cupti.so': '13'}
  stand_in_libraries += shared_module(name, 'cupti.cpp', 'profiler.cpp',
    include_directories: '../../../include',
    name_suffix: suffix,
    link_args: '-Wl,-soname,lib@0@.@1@'.format(name, suffix),
    link_with: machine,
  )
endforeach

stand_in = declare_dependency(
  compile_args: '-DSTAND_IN_FOLDER="@0@"'.format(meson.current_build_dir()),
  link_with: machine,
)
