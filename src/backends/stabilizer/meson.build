library_sources += files('row_form.c', 'row_form_faults.c', 'row_form_inverse.c')
isa_kernels += {'row_products': {'source': files('row_form_slab.c')}}
