library_sources += files('bit_matrix.c', 'clock.c', 'cpu.c', 'error.c', 'memory.c', 'thread_team.c')
