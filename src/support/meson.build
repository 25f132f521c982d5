library_sources += files('bit_matrix.c', 'clock.c', 'cpu.c', 'error.c', 'memory.c', 'seed.c', 'thread_team.c')
