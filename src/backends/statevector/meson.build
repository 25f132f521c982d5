library_sources += files(
  'amplitudes.c',
  'block_search.c',
  'cones.c',
  'cpu_executor.c',
  'cpu_program.c',
  'cpu_read.c',
  'gate_queue.c',
  'gates.c',
  'gpu_encoder.c',
  'gpu_executor.c',
  'gpu_roles.c',
  'measurement.c',
  'phase_tables.c',
  'planner.c',
  'small_matrix.c',
  'statevector.c',
  'step_builder.c',
  'tile_search.c',
)

# Amplitudes need only agree to rounding, so this file alone may fuse.
isa_kernels += {'cpu_tile': {'source': files('cpu_tile.c'), 'flags': ['-ffp-contract=fast']}}
