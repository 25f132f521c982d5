suites += [
  {'name': 'settings', 'sources': files('test_settings.c')},
  {'name': 'streams', 'sources': files('test_streams.c'), 'devices': ['standin', 'gpu']},
  {'name': 'compiler', 'sources': files('test_compiler.c')},
]
foreach name : ['cache', 'faults', 'routing', 'start']
  suites += {'name': name, 'sources': files('test_' + name + '.c'), 'devices': ['standin']}
endforeach

toolkit_headers = []
if import('fs').is_dir('/usr/local/cuda/include')
  toolkit_headers = declare_dependency(compile_args: ['-isystem', '/usr/local/cuda/include'])
endif
suites += {
  'name': 'prototypes', 'sources': files('test_prototypes.c'), 'dependencies': toolkit_headers,
}

suites += {
  'name': 'standin',
  'sources': files('../standin/test_block.c'),
  'dependencies': declare_dependency(link_with: standin_runner),
}
