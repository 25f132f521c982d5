suites += {'name': 'sampler_reference', 'sources': files('test_reference.c')}
suites += {'name': 'sampler_calls', 'sources': files('test_calls.c'), 'devices': ['standin', 'gpu']}
suites += {
  'name': 'from_error_model', 'sources': [files('test_from_error_model.c'), random_model_source],
  'devices': ['cpu', 'standin', 'gpu'],
}
