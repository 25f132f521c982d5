library_sources += files('clock.c', 'cpu.c', 'error.c', 'memory.c', 'thread_team.c')
