/* Random plans of rows, and checks of the engines that draw, screen and emit rows. */
#ifndef TESTS_SAMPLER_ROW_CHECKS_H
#define TESTS_SAMPLER_ROW_CHECKS_H

#include "backends/sampler/emit_rows.h"
#include "judge.h"

enum { MOST_ROW_OUTCOMES = 3 };

/* At most one outcome happens. */
typedef struct row_source {
    uint32_t count;
    double probabilities[MOST_ROW_OUTCOMES];
    uint64_t masks[MOST_ROW_OUTCOMES][NARROW_ROW_WORDS];
} row_source;

typedef struct row_recipe {
    uint32_t words;
    uint32_t rare_flips;
    double faults; /* that those make in a shot */
    uint32_t rare_choices, likely_sources, fair_bits;
} row_recipe;

/* A plan and its sources, with an engine on the test's device and one on the plainest CPU. */
typedef struct row_rig {
    uint32_t words;
    ARRAY_OF(row_source) sources;
    sampling_plan *plan;
    prism_context *context;
    thread_team *team;
    cpu_engine *cpu, *plain;
    gpu_stream *stream; /* NULL if the device is a CPU */
    gpu_engine *gpu;
} row_rig;

row_rig rig_create(row_recipe recipe, uint64_t seed);
void rig_destroy(row_rig *rig);

/* Unscreened rows from the test's device. The caller frees them. */
uint64_t *rig_draw(const row_rig *rig, uint64_t seed, uint64_t first_shot, uint64_t shots);

/* The device's rows are those that the plain CPU draws as part of a longer range. */
void assert_rows_drawn(const row_rig *rig, uint64_t first_shot, uint64_t shots);

/* The same after a random screen. Adds its counts to `tallies`. */
void assert_rows_screened(const row_rig *rig, uint64_t first_shot, uint64_t shots,
                          uint64_t capacity, uint64_t *seed, uint64_t tallies[SCREEN_TALLIES]);

/* Random rows and a random request of this form give what a plain loop does. */
void assert_rows_emitted(const row_rig *rig, sample_form form, uint32_t outputs, uint64_t count,
                         uint64_t *seed);

#endif
