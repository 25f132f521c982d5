library_sources += files(
  'branches.c', 'choice.c', 'clbits.c', 'estimates.c',
  'faults.c', 'result.c', 'run.c', 'sampled.c', 'schedule.c',
  'tableau_crew.c', 'tableau_program.c', 'tableau_shot.c', 'tally.c',
)
