stabilizer_twin_dep = declare_dependency(
  link_with: static_library(
    'stabilizer_twin',
    files('draws.c', 'moves.c', 'patterns.c', 'pauli_map.c', 'textbook.c', 'twin.c'),
    dependencies: harness_dep,
  ),
)

instruction_sets = ['baseline', 'avx2', 'avx512']
foreach name, devices : {
  'row_form': instruction_sets,
  'gates': ['cpu', 'standin', 'gpu'],
  'programs': instruction_sets + ['standin', 'gpu'],
  'batches': instruction_sets + ['standin', 'gpu'],
  'large': instruction_sets + ['standin', 'gpu'],
  'long': ['cpu', 'gpu'],
  'threads': ['cpu', 'standin', 'gpu'],
  'interface': ['cpu', 'standin', 'gpu'],
  'errors': ['cpu', 'standin', 'gpu'],
  'faults': ['standin'],
  'tour': ['standin', 'gpu'],
  'huge': ['cpu', 'gpu'],
}
  suites += {
    'name': 'stabilizer_' + name,
    'sources': files('test_' + name + '.c'),
    'dependencies': stabilizer_twin_dep,
    'devices': devices,
  }
endforeach
