harness_dep = declare_dependency(
  link_with: static_library('harness', 'harness.c', dependencies: [internal_dep, check_dep],
                            include_directories: '..'),
  include_directories: '..',
  dependencies: [internal_dep, check_dep],
)
