library_sources += files('branches.c', 'clbits.c', 'result.c', 'run.c', 'schedule.c', 'tally.c')
