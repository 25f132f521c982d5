library_sources += files('circuit.c', 'gate_table.c')
