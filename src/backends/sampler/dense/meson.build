library_sources += files(
  'basis.c',
  'compile.c',
  'deferral.c',
  'forward.c',
  'keys.c',
  'pauli_rows.c',
  'plan.c',
  'resolver.c',
  'resolver_cpu.c',
  'resolver_gpu.c',
  'row_network.c',
  'span_order.c',
  'steps.c',
  'window.c',
)
isa_kernels += {
  'dense_evolve': {'source': files('cpu_evolve.c'), 'flags': ['-ffp-contract=fast']},
  'dense_lookup': {'source': files('cpu_lookup.c')},
  'dense_split': {'source': files('cpu_evolve.c'), 'flags': ['-ffp-contract=fast', '-DDENSE_SPLIT']},
}
