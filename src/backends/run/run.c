#include "backends/run/branches.h"
#include "backends/run/result.h"
#include "backends/statevector/branching.h"
#include "support/clock.h"
#include "support/error.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static prism_status choose_seed(const prism_run_options *options, uint64_t *seed) {
    if (options->has_seed) {
        *seed = options->seed;
        return PRISM_OK;
    }
    if (getentropy(seed, sizeof *seed) != 0) {
        return FAIL(PRISM_ERROR_SYSTEM, "the system gave no entropy for a seed: %s",
                    strerror(errno));
    }
    *seed >>= 11; /* so that it survives being read as a double */
    return PRISM_OK;
}

static prism_status describe_state(prism_result *result) {
    const char *reason = prism_statevector_reason(result->state);
    TRY(ALLOCATE(&result->reason, strlen(reason) + 1));
    memcpy(result->reason, reason, strlen(reason) + 1);
    const prism_statevector_stats stats = prism_statevector_get_stats(result->state);
    prism_run_summary *summary = &result->summary;
    summary->backend = "statevector";
    summary->device = prism_statevector_device(result->state);
    summary->reason = result->reason;
    summary->plan.passes = stats.passes;
    summary->plan.steps = stats.steps;
    summary->seconds.compile += stats.planning_seconds;
    return PRISM_OK;
}

static prism_status run_schedule(prism_context *context, const schedule *plan,
                                 const prism_run_options *options, prism_result *result) {
    prism_run_summary *summary = &result->summary;
    summary->shots = options->shots;
    summary->plan.qubits = plan->num_slots;
    TRY(choose_seed(options, &summary->seed));

    const double earlier_setup = prism_context_setup_seconds(context);
    TRY(statevector_create_for_job(context, plan->num_slots,
                                   schedule_estimate_gates(plan, options->shots), &result->state));
    summary->seconds.setup = prism_context_setup_seconds(context) - earlier_setup;

    TRY(branches_run(plan, options, result->state, &result->counts, summary));
    TRY(describe_state(result));
    if (!options->keep_state) {
        prism_statevector_destroy(prism_result_take_state(result));
    }
    return tally_finish(&result->counts);
}

static prism_status run_circuit(prism_context *context, const prism_circuit *circuit,
                                const prism_run_options *options, prism_result *result) {
    const double start = clock_seconds();
    schedule plan;
    prism_status status = schedule_make(circuit, options->keep_state, &plan);
    result->summary.seconds.compile = clock_seconds() - start;
    if (status == PRISM_OK) {
        status = run_schedule(context, &plan, options, result);
    }
    schedule_free(&plan);
    result->summary.seconds.execute =
        fmax(0, clock_seconds() - start - result->summary.seconds.setup -
                    result->summary.seconds.compile);
    return status;
}

prism_status prism_run(prism_context *context, const prism_circuit *circuit,
                       const prism_run_options *options, prism_result **result) {
    REQUIRE_POINTER(result);
    *result = NULL;
    REQUIRE_POINTER(circuit);
    REQUIRE_POINTER(options);
    if (options->shots > PRISM_MAX_SHOTS) {
        return FAIL(PRISM_ERROR_ARGUMENT, "%" PRIu64 " shots are too many: the limit is 2^53",
                    options->shots);
    }
    if (context) {
        prism_context_retain(context);
    } else {
        TRY(prism_context_create(NULL, 0, &context));
    }
    prism_status status = result_create(circuit, result);
    if (status == PRISM_OK) {
        status = run_circuit(context, circuit, options, *result);
    }
    if (status != PRISM_OK) {
        prism_result_destroy(*result);
        *result = NULL;
    }
    prism_context_release(context);
    return status;
}
