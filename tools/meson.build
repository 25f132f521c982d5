subdir('prismgpu')
