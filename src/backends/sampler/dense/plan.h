/* A circuit's dense program on the host, and what is known of it. */
#ifndef BACKENDS_SAMPLER_DENSE_PLAN_H
#define BACKENDS_SAMPLER_DENSE_PLAN_H

#include "backends/sampler/dense/row_network.h"
#include "backends/sampler/dense/steps.h"

typedef struct dense_plan {
    dense_program program; /* points into the arrays */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration */
#define X(type, name) ARRAY_OF(type) name;
    DENSE_ARRAYS(X)
#undef X
    uint32_t row_words, peak_active, branches;
    uint64_t operations, key_bits;
    double visits, work; /* as in a step_list */
    double key_entropy;  /* in bits, roughly */
    bool flips_outputs;
    /* If shots with no key all take one path: a row of what that flips. Otherwise NULL. */
    uint64_t *keyless_flips;
} dense_plan;

/* Takes the steps' arrays. The caller destroys `*plan` whatever the status. */
prism_status dense_plan_create(const operation_list *list, step_list *steps, const key_basis *keys,
                               const row_network *rows, uint64_t outputs, dense_plan **plan);
void dense_plan_destroy(dense_plan *plan);

/* The memory of one shot. */
static inline uint64_t dense_shot_bytes(const dense_plan *plan) {
    return 2 * sizeof(double) * (plan->program.small_cells + plan->program.amplitude_cells);
}

/* An estimate of one run on one thread. */
static inline double dense_work_seconds(double work) {
    return 1e-7 + 2e-10 * work;
}

static inline double dense_run_seconds(const dense_plan *plan) {
    return dense_work_seconds(plan->work);
}

#endif
