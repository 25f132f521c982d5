library_sources += files(
  'compiler.c',
  'context.c',
  'cuda_libraries.c',
  'device.c',
  'footprint.c',
  'info.c',
  'module.c',
  'module_cache.c',
  'outflow.c',
  'random_words.c',
  'routing.c',
  'settings.c',
  'stream.c',
)

# Only the header is used, so the library gains no run-time dependency.
library_deps += dependency('libxxhash').partial_dependency(compile_args: true)
