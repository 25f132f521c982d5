foreach name : [
  'clifford_form', 'gate_table', 'qasm', 'qasm_errors', 'qasm_files', 'qasm_limits', 'stim',
  'stim_errors',
]
  suites += {'name': name, 'sources': files('test_' + name + '.c', 'reading.c')}
endforeach
suites += {'name': 'corpus', 'sources': files('test_corpus.c')}
