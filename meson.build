project(
  'prismgpu', 'c',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')

# Random draws must round alike on every CPU and on the GPU, so nothing fuses unless it asks to.
add_project_arguments(
  '-D_GNU_SOURCE', '-ffp-contract=off',
  cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla'),
  language: 'c',
)

# The planner counts bits in its innermost loops. Every x86-64 CPU since 2008 has the instruction.
if host_machine.cpu_family() == 'x86_64'
  add_project_arguments('-mpopcnt', language: 'c')
endif

public_include = include_directories('include')
private_include = include_directories('include', 'src')
math_dep = cc.find_library('m')
system_deps = [dependency('threads'), math_dep, cc.find_library('dl')]

subdir('include')
subdir('src')
subdir('tools')
subdir('tests')
