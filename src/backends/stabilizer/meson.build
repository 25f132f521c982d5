library_sources += files('row_form.c', 'row_form_faults.c', 'row_form_inverse.c')
isa_kernels += {'row_products': {'source': files('row_form_slab.c')}}

library_sources += files(
  'cliffords.c',
  'cpu_executor.c',
  'cpu_panel.c',
  'dispatch.c',
  'gpu_executor.c',
  'layers.c',
  'layout.c',
  'operations.c',
  'queue.c',
  'rows.c',
  'tableau.c',
)
isa_kernels += {'tableau_slab': {'source': files('cpu_slab.c')}}
