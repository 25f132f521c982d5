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

tile_variants = {'baseline': ['-DLANE_BITS=1']}
if host_machine.cpu_family() == 'x86_64'
  tile_variants += {
    'avx2': ['-DLANE_BITS=2', '-mavx2', '-mfma'],
    'avx512': ['-DLANE_BITS=3', '-mavx512f', '-mfma'],
  }
endif
foreach name, flags : tile_variants
  library_objects += static_library(
    'cpu_tile_' + name, 'cpu_tile.c',
    # Amplitudes need only agree to rounding, so this file alone may fuse.
    c_args: flags + ['-DTILE_KERNEL=cpu_tile_' + name, '-ffp-contract=fast'],
    include_directories: private_include,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
endforeach
