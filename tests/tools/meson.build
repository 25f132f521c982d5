# As a generated header, the path also makes the tests depend on the command.
command_path = custom_target(
  'command_path.h',
  output: 'command_path.h',
  command: ['echo', '#define COMMAND_FOLDER "@0@"'.format(meson.project_build_root() / 'tools/prismgpu')],
  capture: true,
  depends: prismgpu_command,
)

suites += {
  'name': 'command',
  'sources': [files('shell.c', 'test_command.c'), command_path],
  'dependencies': dependency('jansson'),
}
suites += {
  'name': 'cases',
  'sources': [files('shell.c', 'test_cases.c'), command_path],
  'dependencies': dependency('jansson'),
}
