suites += [
  {'name': 'streams', 'sources': files('test_streams.c'), 'devices': ['standin', 'gpu']},
]
