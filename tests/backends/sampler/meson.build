suites += {'name': 'sampler_reference', 'sources': files('test_reference.c')}
suites += {
  'name': 'exact_faults', 'sources': files('site_lists.c', 'test_exact_faults.c'),
  'devices': ['cpu', 'standin', 'gpu'],
}
suites += {'name': 'sampler_calls', 'sources': files('test_calls.c'), 'devices': ['standin', 'gpu']}
suites += {
  'name': 'sampler_postselection', 'sources': files('test_postselection.c'),
  'devices': ['cpu', 'standin', 'gpu'],
}
suites += {
  'name': 'from_error_model', 'sources': [files('test_from_error_model.c'), random_model_source],
  'devices': ['cpu', 'standin', 'gpu'],
}

sampler_judge_dep = declare_dependency(
  link_with: static_library(
    'sampler_judge',
    files(
      'forward.c', 'golden.c', 'judge.c', 'random_script.c', 'row_checks.c', 'script.c',
      'specimens.c',
    ),
    dependencies: [harness_dep, stabilizer_twin_dep],
  ),
  dependencies: stabilizer_twin_dep,
)

foreach name, devices : {
  'exact': ['cpu', 'standin', 'gpu'],
  'large': ['cpu', 'standin', 'gpu'],
  'rates': ['cpu', 'standin', 'gpu'],
  'fault_tables': ['cpu', 'gpu'],
  'golden': ['baseline', 'avx2', 'avx512', 'standin', 'gpu'],
  'rows': ['baseline', 'avx2', 'avx512', 'standin', 'gpu'],
  'errors': ['cpu', 'standin', 'gpu'],
  'faults': ['standin'],
  'tour': ['standin', 'gpu'],
}
  suites += {
    'name': 'sampler_' + name,
    'sources': files('test_' + name + '.c'),
    'dependencies': sampler_judge_dep,
    'devices': devices,
  }
endforeach
