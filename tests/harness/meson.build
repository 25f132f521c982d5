harness_library = static_library(
  'harness', 'harness.c',
  c_args: [
    '-DSTANDIN_LIBRARY="@0@"'.format(standin_library.full_path()),
    '-DTEST_CACHE_DIR="@0@"'.format(meson.current_build_dir() / 'kernel-cache'),
  ],
  include_directories: test_include,
  dependencies: [internal_dep, check_dep],
)
harness_dep = declare_dependency(
  link_with: harness_library, include_directories: test_include,
  dependencies: [internal_dep, check_dep],
)
