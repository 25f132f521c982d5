twin_dep = declare_dependency(
  link_with: static_library(
    'statevector_twin',
    files(
      'gate_moves.c', 'layers.c', 'programs.c', 'random_matrix.c', 'reading_moves.c',
      'reference.c', 'twin.c',
    ),
    dependencies: harness_dep,
  ),
)

every_device = ['baseline', 'avx2', 'avx512', 'standin', 'standin-fma', 'gpu', 'gpu-fma']
foreach name, devices : {
  'gates': every_device,
  'circuits': every_device,
  'measurement': every_device,
  'sampling': every_device,
  'threads': every_device,
  'errors': ['cpu', 'standin', 'gpu'],
  'tour': ['standin', 'gpu', 'gpu-fma'],
  'faults': ['standin'],
  'huge': ['gpu', 'gpu-fma'],
}
  suites += {
    'name': 'statevector_' + name,
    'sources': files('test_' + name + '.c'),
    'dependencies': twin_dep,
    'devices': devices,
  }
endforeach
