check_dep = dependency('check', required: get_option('tests'))
if not check_dep.found()
  subdir_done()
endif

test_include = include_directories('.')
subdir('standin')
subdir('harness')

# Each folder adds {'name', 'sources'} entries, optionally with 'dependencies' and 'devices'.
# A suite with 'devices' runs once for each of them; see harness/harness.h.
suites = []
subdir('support')
subdir('circuit')
subdir('kernels')
subdir('context')
subdir('backends')
subdir('tools')
subdir('packaging')

foreach suite : suites
  program = executable(
    'test_' + suite['name'], suite['sources'],
    dependencies: [harness_dep, suite.get('dependencies', [])],
  )
  if not suite.has_key('devices')
    test(suite['name'], program, depends: standin_library, timeout: 600)
  endif
  foreach device : suite.get('devices', [])
    test(suite['name'] + ' on ' + device, program, args: device, depends: standin_library, timeout: 600)
  endforeach
endforeach
