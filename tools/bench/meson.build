# Linked statically, so that a copy of the program can be kept to compare builds.
executable(
  'prismgpu-timer', files('engine_prismgpu.c', 'gate_file.c', 'timer.c'),
  include_directories: public_include,
  link_with: internal_library,
  dependencies: system_deps,
)
