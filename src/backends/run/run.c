#include "backends/run/branches.h"
#include "backends/run/choice.h"
#include "backends/run/sampled.h"
#include "backends/run/tableau_crew.h"
#include "backends/statevector/branching.h"
#include "support/clock.h"
#include "support/error.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct run_request {
    prism_context *context;
    const prism_circuit *circuit;
    const prism_run_options *options;
    double start;
} run_request;

static prism_status run_on_statevector(const run_request *run, const schedule *plan,
                                       prism_result *result) {
    prism_run_summary *summary = &result->summary;
    summary->seconds.compile = clock_seconds() - run->start;
    summary->plan.qubits = plan->num_slots;
    const double earlier_setup = prism_context_setup_seconds(run->context);
    TRY(statevector_create_for_job(run->context, plan->num_slots,
                                   schedule_estimate_gates(plan, summary->shots), &result->state));
    summary->seconds.setup = prism_context_setup_seconds(run->context) - earlier_setup;

    TRY(branches_run(plan, run->options, result->state, &result->counts, summary));
    TRY(result_set_route(result, "statevector", prism_statevector_device(result->state),
                         prism_statevector_reason(result->state)));
    const prism_statevector_stats stats = prism_statevector_get_stats(result->state);
    summary->plan.passes = stats.passes;
    summary->plan.steps = stats.steps;
    summary->seconds.compile += stats.planning_seconds;
    if (!run->options->keep_state) {
        prism_statevector_destroy(prism_result_take_state(result));
    }
    return PRISM_OK;
}

static prism_status run_on_tableaux(const run_request *run, const tableau_program *program,
                                    prism_result *result) {
    prism_run_summary *summary = &result->summary;
    summary->seconds.compile = clock_seconds() - run->start;
    summary->plan.qubits = program->circuit.num_qubits;
    const double earlier_setup = prism_context_setup_seconds(run->context);
    prism_tableau *routed = NULL;
    TRY(crew_route(run->context, program, summary->shots, &routed));
    summary->seconds.setup = prism_context_setup_seconds(run->context) - earlier_setup;

    prism_status status =
        crew_run(run->context, program, run->options, routed, &result->counts, summary);
    if (status == PRISM_OK) {
        status = result_set_route(result, "stabilizer", prism_tableau_device(routed),
                                  prism_tableau_reason(routed));
    }
    prism_tableau_destroy(routed);
    return status;
}

static prism_status run_on_sampler(const run_request *run, const backend_choice *choice,
                                   prism_result *result) {
    result->summary.seconds.compile = clock_seconds() - run->start;
    result->summary.plan.qubits = prism_circuit_num_qubits(run->circuit);
    return sampled_run(choice->sampler, choice->last_entries, run->options, result);
}

static prism_status run_on_chosen_backend(const run_request *run, const backend_choice *choice,
                                          prism_result *result) {
    result->summary.backend_reason =
        memcpy(result->backend_reason, choice->reason, sizeof result->backend_reason);
    if (choice->backend == PRISM_BACKEND_STATEVECTOR) {
        return run_on_statevector(run, &choice->plan, result);
    }
    return choice->backend == PRISM_BACKEND_STABILIZER
               ? run_on_tableaux(run, &choice->program, result)
               : run_on_sampler(run, choice, result);
}

static prism_status run_circuit(const run_request *run, prism_result *result) {
    prism_run_summary *summary = &result->summary;
    summary->shots = run->options->shots;
    summary->seed = run->options->seed;
    if (!run->options->has_seed) {
        TRY(prism_random_seed(&summary->seed));
    }
    backend_choice choice;
    const double earlier_setup = prism_context_setup_seconds(run->context);
    prism_status status = choice_make(run->context, run->circuit, run->options, &choice);
    const double setup_in_choosing = prism_context_setup_seconds(run->context) - earlier_setup;
    if (status == PRISM_OK) {
        status = run_on_chosen_backend(run, &choice, result);
    }
    status = choice_explain_failure(&choice, run->circuit, run->options, status);
    choice_free(&choice);
    TRY(status);
    summary->seconds.setup += setup_in_choosing;
    summary->seconds.compile = fmax(0, summary->seconds.compile - setup_in_choosing);
    TRY(tally_finish(&result->counts));
    summary->seconds.execute =
        fmax(0, clock_seconds() - run->start - summary->seconds.setup - summary->seconds.compile);
    return PRISM_OK;
}

static prism_status refuse_postselection(const prism_circuit *circuit) {
    for (size_t i = 0; circuit->totals.detectors > 0 && i < circuit->instructions.count; i++) {
        const instruction *step = &circuit->instructions.items[i];
        if (step->op == OP_DETECTOR && step->discards) {
            return FAIL(
                PRISM_ERROR_UNSUPPORTED,
                "%s:%u: 'DISCARD' postselects, but a run counts every shot; use `sample` or "
                "`count`, or the sampler's own functions",
                instruction_source(circuit, step), step->line);
        }
    }
    return PRISM_OK;
}

static prism_status check_options(const prism_circuit *circuit, const prism_run_options *options) {
    if (options->shots > PRISM_MAX_SHOTS) {
        return FAIL(PRISM_ERROR_ARGUMENT, "%" PRIu64 " shots are too many: the limit is 2^53",
                    options->shots);
    }
    if ((unsigned)options->backend > PRISM_BACKEND_SAMPLER) {
        return FAIL(PRISM_ERROR_ARGUMENT, "there is no backend number %d", (int)options->backend);
    }
    if (options->backend == PRISM_BACKEND_STABILIZER && options->keep_state) {
        return FAIL(PRISM_ERROR_ARGUMENT,
                    "the stabilizer backend has no amplitudes to keep; only the statevector does");
    }
    if (circuit->format == PRISM_FORMAT_STIM &&
        (options->backend == PRISM_BACKEND_STATEVECTOR || options->keep_state)) {
        return FAIL(PRISM_ERROR_UNSUPPORTED,
                    "%s: a Stim circuit runs on the stabilizer backend or the sampler; the "
                    "statevector%s takes only OpenQASM",
                    circuit->sources.items[0],
                    options->keep_state ? ", which keeping the state needs," : "");
    }
    if (options->backend == PRISM_BACKEND_SAMPLER && options->keep_state) {
        return FAIL(PRISM_ERROR_ARGUMENT,
                    "the sampler has no state to keep; only the statevector does");
    }
    return refuse_postselection(circuit);
}

prism_status prism_run(prism_context *context, const prism_circuit *circuit,
                       const prism_run_options *options, prism_result **result) {
    REQUIRE_POINTER(result);
    *result = NULL;
    REQUIRE_POINTER(circuit);
    REQUIRE_POINTER(options);
    TRY(check_options(circuit, options));
    if (context) {
        prism_context_retain(context);
    } else {
        TRY(prism_context_create(NULL, 0, &context));
    }
    prism_status status = result_create(circuit, result);
    if (status == PRISM_OK) {
        status = run_circuit(&(run_request){context, circuit, options, clock_seconds()}, *result);
    }
    if (status != PRISM_OK) {
        prism_result_destroy(*result);
        *result = NULL;
    }
    prism_context_release(context);
    return status;
}
