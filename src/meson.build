# Each folder adds its own sources, objects and dependencies.
library_sources = []
library_objects = []
library_deps = system_deps

# Hot loops, as {name: {'source': file, 'flags': [optional]}}. Each is built once per instruction
# set, with ISA_KERNEL defined as name_baseline and so on, for vectors of 2^LANE_BITS 64-bit lanes.
isa_kernels = {}
isa_flags = {'baseline': ['-DLANE_BITS=1']}
if host_machine.cpu_family() == 'x86_64'
  isa_flags += {
    'avx2': ['-DLANE_BITS=2', '-mavx2', '-mfma'],
    'avx512': ['-DLANE_BITS=3', '-mavx512f', '-mfma'],
  }
endif

subdir('support')
subdir('circuit')
subdir('kernels')
subdir('context')
subdir('backends')

foreach name, kernel : isa_kernels
  foreach isa, flags : isa_flags
    variant = name + '_' + isa
    library_objects += static_library(
      variant, kernel['source'],
      c_args: flags + kernel.get('flags', []) + ['-DISA_KERNEL=' + variant],
      include_directories: private_include,
      gnu_symbol_visibility: 'hidden',
      pic: true,
    ).extract_all_objects(recursive: false)
  endforeach
endforeach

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
