/* A compiled sampler's plan, and what its two engines are asked to do with it. */
#ifndef BACKENDS_SAMPLER_PLAN_H
#define BACKENDS_SAMPLER_PLAN_H

#include "prismgpu/base.h"

#define PLAN_MAX_OUTPUTS (UINT64_C(1) << 31)
#define PLAN_MAX_WORK (UINT64_C(1) << 38) /* a shot's outputs, sources and weight together */
enum { PLAN_MAX_LOOP_DEPTH = 40 };

typedef struct sampling_plan sampling_plan;

/* For one shot, with every loop unrolled. */
typedef struct plan_totals {
    uint64_t outputs, fair_bits, mechanisms, weight;
    double faults;
    double cpu_seconds; /* an estimate, for one thread */
} plan_totals;

/* How engines hold a tile of shots. */
typedef enum plan_layout {
    LAYOUT_SLOTS, /* a row of shots for each variable */
    /* A row of outputs for each shot, so that a fault costs the same however much it flips. The
     * network is one block of outputs alone: 64, 128, 192 or 256 of them. */
    LAYOUT_ROWS
} plan_layout;

const plan_totals *plan_get_totals(const sampling_plan *plan);
plan_layout plan_get_layout(const sampling_plan *plan);
void plan_destroy(sampling_plan *plan);

/* Engines work on whole tiles of shots, at absolute multiples of their size, which divides this. A
 * range that starts or ends elsewhere is right, but pays for the rest of those tiles. */
enum { PLAN_TILE_SHOTS = 4096 };

#endif
