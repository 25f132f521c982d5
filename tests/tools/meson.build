# The empty header is there to have the command built before these tests run.
command_dep = declare_dependency(
  sources: custom_target('command_is_built.h', output: 'command_is_built.h', command: 'true',
                         capture: true, depends: prismgpu_command),
  compile_args: [
    '-DCOMMAND_FOLDER="@0@"'.format(meson.project_build_root() / 'tools/prismgpu'),
    '-DSTANDIN_LIBRARY="@0@"'.format(standin_library.full_path()),
  ],
  dependencies: dependency('jansson'),
)

suites += {
  'name': 'command',
  'sources': files('shell.c', 'test_command.c'),
  'dependencies': command_dep,
}
suites += {
  'name': 'cases',
  'sources': files('shell.c', 'test_cases.c'),
  'dependencies': command_dep,
  'devices': ['cpu', 'standin', 'gpu'],
}
suites += {
  'name': 'formats',
  'sources': files('shell.c', 'test_formats.c'),
  'dependencies': command_dep,
  'devices': ['cpu', 'gpu'],
}
suites += {
  'name': 'sampling_commands',
  'sources': files('shell.c', 'test_sampling.c'),
  'dependencies': command_dep,
  'devices': ['cpu', 'standin', 'gpu'],
}
suites += {
  'name': 'near_clifford_commands',
  'sources': files('shell.c', 'test_near_clifford_commands.c'),
  'dependencies': command_dep,
  'devices': ['cpu', 'standin', 'gpu'],
}
