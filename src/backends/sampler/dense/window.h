/* Operations wait here so that they can run in an order that keeps few qubits active. One follows
 * another if they anticommute, if its sign needs the other's outcome, or if one is an expectation
 * and neither is a rotation. Rotations that nothing follows are never run. */
#ifndef BACKENDS_SAMPLER_DENSE_WINDOW_H
#define BACKENDS_SAMPLER_DENSE_WINDOW_H

#include "backends/sampler/dense/basis.h"
#include "backends/sampler/network_parts.h"

enum { WINDOW_MAX_WORDS = 16 }; /* of 64 slots */

/* Which operation to run when each that is ready would promote a qubit. */
typedef enum ordering_rule {
    ORDER_TOWARDS_EARLIEST, /* one that the earliest measurement follows */
    ORDER_TOWARDS_NEAREST,  /* or the measurement that follows the fewest */
    ORDER_AS_WRITTEN,       /* always the earliest, promoting or not */
    ORDER_DEFERRED          /* by deferral.h; each higher number searches harder */
} ordering_rule;

typedef struct waiting_operation {
    operation_kind kind;
    uint32_t rotation;
    double half_turns;
    fingerprint noise; /* equal for rotations that the same faults negate */
    size_t number;     /* of the next entry of the record, or of this expectation */
    uint32_t ancestor_count;
    uint64_t ancestors[WINDOW_MAX_WORDS];
} waiting_operation;

typedef struct operation_window {
    moving_basis basis;
    ordering_rule rule;
    waiting_operation *slots;
    uint32_t *order; /* the slots in use, as written */
    size_t count;
    uint64_t *record; /* a whole form for each entry so far, which the window keeps up to date */
    size_t entries;
    uint64_t *signs; /* `branch_words` for each expectation */
    size_t expectations, deferred;
} operation_window;

static inline uint32_t rule_beam_width(ordering_rule rule) {
    return rule < ORDER_DEFERRED ? 1 : 4U << 2 * (rule - ORDER_DEFERRED);
}

static inline waiting_operation *waiting_at(const operation_window *window, size_t place) {
    return &window->slots[window->order[place]];
}

/* After the basis is made. The caller frees the window, and its basis with it. */
prism_status window_create(operation_window *window, uint64_t entries);
void window_free(operation_window *window);

/* May run operations, which changes the rows, so it comes before a row is worked out. */
prism_status window_make_room(operation_window *window);

/* These overwrite the row. A measurement leaves its outcome in the row's form. */
void window_add_rotation(operation_window *window, uint64_t *axis, double half_turns,
                         uint32_t rotation, fingerprint noise);
prism_status window_add_measurement(operation_window *window, uint64_t *product);
prism_status window_add_expectation(operation_window *window, uint64_t *product);

/* Runs the operation at a place in `order`, which follows none. */
prism_status window_run(operation_window *window, size_t place);

/* Once all have been added. */
void window_drop_unneeded(operation_window *window);
prism_status window_finish(operation_window *window);

#endif
