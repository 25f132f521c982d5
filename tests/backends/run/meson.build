suites += {
  'name': 'run',
  'sources': files('enumerate.c', 'test_run.c'),
  'devices': ['cpu', 'standin', 'gpu'],
}
