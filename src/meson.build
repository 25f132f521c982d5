# Each folder adds its own sources, objects and dependencies.
library_sources = []
library_objects = []
library_deps = system_deps

subdir('support')
subdir('circuit')
subdir('kernels')
subdir('context')
subdir('backends')

# Every symbol is reachable in this archive, for the tests. It is not installed.
internal_library = static_library(
  'prismgpu_internal', library_sources,
  objects: library_objects,
  c_args: '-DPRISM_VERSION="@0@"'.format(meson.project_version()),
  include_directories: private_include,
  dependencies: library_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
internal_dep = declare_dependency(
  link_with: internal_library, include_directories: private_include, dependencies: library_deps,
)

shared_prismgpu = shared_library(
  'prismgpu',
  link_whole: internal_library,
  dependencies: library_deps,
  version: meson.project_version(),
  install: true,
)
prismgpu_dep = declare_dependency(link_with: shared_prismgpu, include_directories: public_include)

# An archive has no notion of hidden symbols. Joining it into one object lets them become local, so
# that no internal name can clash with one of the program that links it.
joined_object = custom_target(
  'joined_object',
  input: internal_library,
  output: 'joined.o',
  command: [cc.cmd_array(), '-r', '-nostdlib', '-Wl,--whole-archive', '@INPUT@', '-o', '@OUTPUT@'],
)
public_object = custom_target(
  'public_object',
  input: joined_object,
  output: 'prismgpu.o',
  command: [find_program('objcopy'), '--localize-hidden', '@INPUT@', '@OUTPUT@'],
)
static_prismgpu = static_library('prismgpu', public_object, install: true)

import('pkgconfig').generate(
  name: 'prismgpu',
  description: 'Quantum circuit simulation on the CPU and on NVIDIA GPUs',
  libraries: ['-L${libdir}', '-lprismgpu'],
  libraries_private: ['-pthread', '-lm', '-ldl'],
)
