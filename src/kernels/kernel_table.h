/* Every entry point of the kernel module: X(name, type of its one by-value argument). A name's
 * first word is that of its file, which is its unit of compilation, and units go in alphabetical
 * order. */
#ifndef KERNELS_KERNEL_TABLE_H
#define KERNELS_KERNEL_TABLE_H

#define KERNEL_TABLE(X)                                                                            \
    X(dense_look_up, dense_batch)                                                                  \
    X(dense_by_warps, dense_arguments)                                                             \
    X(dense_in_shared, dense_arguments)                                                            \
    X(dense_in_global, dense_arguments)                                                            \
    X(dense_across_blocks, shared_shot_arguments)                                                  \
    X(exact_faults_into_rows, exact_arguments)                                                     \
    X(fill_words, fill_words_arguments)                                                            \
    X(histogram_count, histogram_arguments)                                                        \
    X(histogram_collect, histogram_table)                                                          \
    X(rows_draw_1, row_arguments)                                                                  \
    X(rows_draw_2, row_arguments)                                                                  \
    X(rows_draw_3, row_arguments)                                                                  \
    X(rows_draw_4, row_arguments)                                                                  \
    X(rows_emit_shots, emit_arguments)                                                             \
    X(rows_emit_outputs, emit_arguments)                                                           \
    X(rows_emit_tally, emit_arguments)                                                             \
    X(sampler_in_shared, sampler_arguments)                                                        \
    X(sampler_in_global, sampler_arguments)                                                        \
    X(sampler_zero_rows, zero_rows_arguments)                                                      \
    X(statevector_pass_tensor, tile_arguments)                                                     \
    X(statevector_pass_fma, tile_arguments)                                                        \
    X(statevector_gather, gather_arguments)                                                        \
    X(statevector_tree_leaves, outcome_tree)                                                       \
    X(statevector_tree_sums, tree_sum_arguments)                                                   \
    X(statevector_draw, draw_arguments)                                                            \
    X(tableau_identity, tableau_view)                                                              \
    X(tableau_layers, layer_arguments)                                                             \
    X(tableau_row_product, row_product_arguments)                                                  \
    X(tableau_evaluate, evaluate_arguments)                                                        \
    X(tableau_panel_load, panel_arguments)                                                         \
    X(tableau_panel_words, panel_arguments)                                                        \
    X(tableau_panel_find_pivots, panel_arguments)                                                  \
    X(tableau_panel_masks, panel_arguments)                                                        \
    X(tableau_panel_sweep, panel_arguments)                                                        \
    X(tableau_panel_factors, panel_arguments)                                                      \
    X(tableau_panel_finish, panel_arguments)

#endif
