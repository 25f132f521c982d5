subdir('statevector')
subdir('run')
