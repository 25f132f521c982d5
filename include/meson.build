install_headers('prismgpu.h')
install_subdir('prismgpu', install_dir: get_option('includedir'))
