# The kernel module. Files whose names start with the same word are one unit, and the units are
# compiled side by side.
kernel_sources = [
  'dense.cu',
  'exact.cu',
  'fill_words.cu',
  'histogram.cu',
  'rows_draw.cu',
  'rows_emit.cu',
  'sampler.cu',
  'statevector_read.cu',
  'statevector_tile.cu',
  'tableau_gates.cu',
  'tableau_measure.cu',
]

# Every header that they include, as "kernels/NAME".
kernel_headers = [
  'binomial.h',
  'bits.h',
  'clifford.h',
  'dense_access.h',
  'dense_evolve.h',
  'dense_launch.h',
  'dense_lookup.h',
  'dense_paths.h',
  'dense_program.h',
  'dense_team.h',
  'device.cuh',
  'exact_draw.h',
  'fill_words.h',
  'histogram.h',
  'philox.h',
  'portable.h',
  'rows_emit.h',
  'sampler_draws.cuh',
  'sampler_launch.h',
  'sampler_program.h',
  'sampler_request.h',
  'sampler_words.h',
  'shot_rows.h',
  'statevector_read.h',
  'statevector_tile.h',
  'tableau.h',
  'tableau_launch.h',
  'tableau_panel.h',
  'tableau_words.h',
  'warp.cuh',
]

embed_kernels = [import('python').find_installation(), files('embed.py')]
kernel_module = custom_target(
  'kernel_module',
  input: kernel_sources + kernel_headers,
  output: ['embedded_files.c', 'module.cu.h'],
  command: [embed_kernels, '@OUTPUT0@', '@OUTPUT1@', '@INPUT@'],
)
library_sources += kernel_module[0]
