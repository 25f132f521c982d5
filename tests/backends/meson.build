subdir('statevector')
subdir('run')
subdir('stabilizer')
