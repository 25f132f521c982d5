subdir('statevector')
subdir('run')
subdir('stabilizer')
subdir('sampler')
