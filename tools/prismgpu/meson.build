# Linked statically, so that the one file still runs when it is copied to another machine.
prismgpu_command = executable(
  'prismgpu',
  files('command_info.c', 'command_run.c', 'flags.c', 'main.c', 'npy.c', 'output.c', 'report.c'),
  include_directories: public_include,
  link_with: internal_library,
  dependencies: [dependency('jansson', static: true), math_dep],
  install: true,
)
