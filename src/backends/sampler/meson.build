library_sources += files('noiseless.c', 'reference.c', 'repack.c')

# The public calls, which link once the network and the engines do.
# library_sources += files(
#   'call.c', 'count.c', 'from_matrix.c', 'histogram.c', 'histogram_cpu.c', 'histogram_gpu.c',
#   'sampler.c', 'shots.c',
# )
