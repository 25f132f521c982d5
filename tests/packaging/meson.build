bash = find_program('bash')
test('exports', bash, args: [files('exports.sh'), shared_prismgpu, static_prismgpu])
foreach language : ['c', 'c++']
  test(
    'headers as ' + language, bash,
    args: [files('headers.sh'), meson.project_source_root() / 'include', language, cc.cmd_array()],
  )
endforeach
