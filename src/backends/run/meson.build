library_sources += files(
  'branches.c', 'clbits.c', 'faults.c', 'result.c', 'run.c', 'sampled.c', 'schedule.c',
  'tableau_crew.c', 'tableau_program.c', 'tableau_shot.c', 'tally.c',
)
