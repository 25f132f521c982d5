dense_oracle_dep = declare_dependency(
  link_with: static_library(
    'dense_oracle',
    files(
      'disguise.c', 'enumeration.c', 'exhibits.c', 'ledger.c', 'oracle.c', 'random_circuit.c',
      'steps.c', 'trial.c',
    ),
    dependencies: [harness_dep, sampler_judge_dep],
  ),
  dependencies: sampler_judge_dep,
)

foreach name, devices : {
  'exact': ['cpu'],
  'statistics': ['cpu', 'standin', 'gpu'],
  'golden': instruction_sets + ['standin', 'gpu'],
  'corpus': ['cpu', 'standin', 'gpu'],
  'faults': ['standin'],
  'tour': ['standin', 'gpu'],
}
  suites += {
    'name': 'dense_' + name,
    'sources': files('test_' + name + '.c'),
    'dependencies': dense_oracle_dep,
    'devices': devices,
  }
endforeach
