# The part that runs a grid is apart, so that a test can give it kernels of its own.
standin_runner = static_library(
  'standin_runner', 'block.c', 'fibre.c',
  include_directories: [private_include, test_include],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

standin_library = shared_library(
  'standin', 'curand.c', 'driver.c', 'kernels.c', 'queue.c', 'toolkit.c', kernel_module[1],
  include_directories: [private_include, test_include],
  link_with: standin_runner,
  dependencies: system_deps,
  gnu_symbol_visibility: 'hidden',
)
