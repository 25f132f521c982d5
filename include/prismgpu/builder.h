/* Building a circuit from calls. Each call stands for one line of Stim's format, near-Clifford
 * gates included (docs/stim-format.md), and the circuit is the one that reading those lines gives.
 *
 * Ownership: the caller destroys the builder, which keeps no pointer to what it was given.
 * Threads: one thread at a time per builder.
 * Errors: PARSE and UNSUPPORTED as for reading, with "name:line:column: cause", where the line
 * counts this call and those that succeeded; ARGUMENT; MEMORY. A failed call changes nothing. */
#ifndef PRISMGPU_BUILDER_H
#define PRISMGPU_BUILDER_H

#include "prismgpu/circuit.h"

typedef struct prism_builder prism_builder;

typedef enum prism_target_kind {
    PRISM_TARGET_QUBIT = 0,    /* 5; also the 0 or 1 of MPAD */
    PRISM_TARGET_X = 1,        /* X5 */
    PRISM_TARGET_Y = 2,        /* Y5 */
    PRISM_TARGET_Z = 3,        /* Z5 */
    PRISM_TARGET_COMBINER = 4, /* the * between two Paulis; its index is ignored */
    PRISM_TARGET_RECORD = 5,   /* rec[-5], with the index 5: 1 is the latest measurement */
    PRISM_TARGET_SWEEP = 6     /* sweep[5] */
} prism_target_kind;

typedef struct prism_target {
    uint32_t index;
    prism_target_kind kind;
    bool inverted; /* !5 or !X5 */
} prism_target;

/* Messages call the circuit `name`, or "<builder>" if that is NULL. On failure `*builder` is NULL.
 */
PRISM_API prism_status prism_builder_create(const char *name, prism_builder **builder);

/* NULL is ignored. */
PRISM_API void prism_builder_destroy(prism_builder *builder);

/* `name` is an instruction's name alone, such as "CX" or "R_Z", in any case. Arguments are kept to
 * the last bit. An array may be NULL if its count is 0. */
PRISM_API prism_status prism_builder_append(prism_builder *builder, const char *name,
                                            const double *arguments, size_t num_arguments,
                                            const prism_target *targets, size_t num_targets);

/* What is appended between these two runs `repetitions` times, at least once. Blocks may nest. */
PRISM_API prism_status prism_builder_begin_repeat(prism_builder *builder, uint64_t repetitions);
PRISM_API prism_status prism_builder_end_repeat(prism_builder *builder);

/* Hands over the circuit, which the caller destroys, and leaves the builder empty and ready for
 * another. Every block must have ended. On failure `*circuit` is NULL. */
PRISM_API prism_status prism_builder_finish(prism_builder *builder, prism_circuit **circuit);

#endif
