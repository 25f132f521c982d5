# Linked statically, so that the one file still runs when it is copied to another machine.
prismgpu_command = executable(
  'prismgpu',
  files(
    'command_count.c', 'command_info.c', 'command_run.c', 'command_sample.c', 'exp_out.c',
    'flags.c', 'input.c', 'main.c', 'npy.c', 'output.c', 'postselect.c', 'report.c', 'sampling.c',
    'shot_reader.c', 'shot_writer.c',
  ),
  include_directories: public_include,
  link_with: internal_library,
  dependencies: [dependency('jansson', static: true), math_dep],
  install: true,
)
