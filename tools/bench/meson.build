# Linked statically, so that a copy of a program can be kept to compare builds.
foreach name, sources : {
  'prismgpu-timer': files('engine_prismgpu.c', 'gate_file.c', 'timer.c'),
  'prismgpu-sampler-timer': files('sampler_timer.c'),
  'prismgpu-tableau-timer': files('tableau_timer.c'),
}
  executable(
    name, sources, files('gpu_watch.c', 'timing.c'),
    include_directories: public_include,
    link_with: internal_library,
    dependencies: system_deps,
  )
endforeach
