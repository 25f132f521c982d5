subdir('prismgpu')
subdir('bench')
