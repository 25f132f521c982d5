suites += {'name': 'random', 'sources': files('test_random.c')}
