foreach name, sources : {
  'run': files('enumerate.c', 'test_run.c'),
  'run_near_clifford': files('enumerate.c', 'test_run_near_clifford.c'),
  'run_stabilizer': files('test_run_stabilizer.c'),
  'stim_instructions': files('test_stim_instructions.c'),
}
  suites += {
    'name': name,
    'sources': sources + files('running.c'),
    'devices': ['cpu', 'standin', 'gpu'],
  }
endforeach
suites += {'name': 'run_auto', 'sources': files('running.c', 'test_run_auto.c')}
suites += {'name': 'drawing_faults', 'sources': files('test_drawing_faults.c')}
suites += {'name': 'run_qasm3', 'sources': files('running.c', 'test_run_qasm3.c')}
