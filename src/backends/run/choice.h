/* Which backend runs a circuit. The choice follows from the circuit and the options alone, and
 * never from the machine, so that a seed gives the same counts anywhere. */
#ifndef BACKENDS_RUN_CHOICE_H
#define BACKENDS_RUN_CHOICE_H

#include "backends/run/result.h"
#include "backends/run/schedule.h"
#include "backends/run/tableau_program.h"
#include "prismgpu/sampler.h"

typedef struct backend_verdict {
    double seconds; /* estimated; 0 if there is no estimate */
    bool refuses;
    char why[512]; /* if it refuses */
} backend_verdict;

typedef struct backend_choice {
    prism_backend backend; /* not AUTO */
    char reason[RESULT_REASON_BYTES];
    backend_verdict verdicts[PRISM_BACKEND_SAMPLER + 1]; /* by backend */

    /* Only the chosen backend's are left. */
    schedule plan;
    tableau_program program;
    prism_sampler *sampler;
    uint32_t *last_entries; /* as in sampled.h */
} backend_choice;

/* Chooses, unless the options do, and makes the circuit ready for that backend. The options are
 * valid for the circuit. Call choice_free() whatever the status. */
prism_status choice_make(prism_context *context, const prism_circuit *circuit,
                         const prism_run_options *options, backend_choice *choice);
void choice_free(backend_choice *choice);

/* After the chosen backend has failed with `status`: if `auto` had a choice, and the cause is a
 * limit or memory, adds to the message why no other backend ran. Returns `status`. */
prism_status choice_explain_failure(const backend_choice *choice, const prism_circuit *circuit,
                                    const prism_run_options *options, prism_status status);

#endif
