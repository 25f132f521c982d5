foreach name : [
  'builder', 'clifford_form', 'dialect', 'gate_table', 'lowering', 'qasm', 'qasm_errors',
  'qasm3', 'qasm_files', 'qasm_limits', 'stim', 'stim_errors',
]
  suites += {'name': name, 'sources': files('test_' + name + '.c', 'reading.c')}
endforeach
suites += {'name': 'corpus', 'sources': files('test_corpus.c')}

random_model_source = files('random_model.c')
suites += {
  'name': 'error_model', 'sources': [files('test_error_model.c', 'reading.c'), random_model_source],
}
