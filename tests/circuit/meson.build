foreach name : ['clifford_form', 'gate_table', 'qasm', 'qasm_errors', 'qasm_files', 'qasm_limits']
  suites += {'name': name, 'sources': files('test_' + name + '.c', 'reading.c')}
endforeach
suites += {'name': 'qasm_corpus', 'sources': files('test_qasm_corpus.c')}
