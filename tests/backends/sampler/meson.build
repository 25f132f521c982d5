suites += {'name': 'sampler_reference', 'sources': files('test_reference.c')}
# suites += {'name': 'sampler_calls', 'sources': files('test_calls.c'), 'devices': ['standin', 'gpu']}
