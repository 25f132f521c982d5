suites += {'name': 'support', 'sources': files('test_support.c')}
