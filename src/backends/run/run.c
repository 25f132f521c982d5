#include "backends/run/branches.h"
#include "backends/run/result.h"
#include "backends/run/sampled.h"
#include "backends/run/tableau_crew.h"
#include "backends/statevector/branching.h"
#include "support/clock.h"
#include "support/error.h"

#include <inttypes.h>
#include <math.h>

/* Above this, a state takes over 256 MiB, and a Clifford circuit is better off on a tableau. */
enum { MAX_CLIFFORD_STATEVECTOR_QUBITS = 24 };

/* Compiling a sampler costs as much as 20 to 60 shots on a tableau. */
enum { MAX_STIM_TABLEAU_SHOTS = 32 };

/* The sampler draws every shot, and at a billion a second these take two weeks. */
#define MAX_SAMPLED_SHOTS (UINT64_C(1) << 50)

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

static prism_status run_stabilizer(const run_request *run, prism_result *result) {
    tableau_program program;
    prism_status status = tableau_program_make(run->circuit, run->options->shots, &program);
    if (status == PRISM_OK) {
        status = run_on_tableaux(run, &program, result);
    }
    tableau_program_free(&program);
    return status;
}

static bool needs_amplitudes(const prism_circuit *circuit) {
    return circuit->totals.rotations > 0 || circuit->totals.expectations > 0;
}

static prism_status run_sampler(const run_request *run, prism_result *result) {
    if (run->options->shots > MAX_SAMPLED_SHOTS) {
        return FAIL(PRISM_ERROR_UNSUPPORTED,
                    "%" PRIu64
                    " shots are too many for the sampler, which draws each one: the limit is 2^50",
                    run->options->shots);
    }
    prism_sampler *sampler = NULL;
    uint32_t *last_entries = NULL;
    prism_status status = sampled_compile(run->context, run->circuit, &sampler, &last_entries);
    /* The sampler's limits depend on the circuit alone, so this choice does too. */
    if (status == PRISM_ERROR_UNSUPPORTED && run->options->backend == PRISM_BACKEND_AUTO &&
        !needs_amplitudes(run->circuit)) {
        return run_stabilizer(run, result);
    }
    if (status == PRISM_OK) {
        result->summary.seconds.compile = clock_seconds() - run->start;
        result->summary.plan.qubits = prism_circuit_num_qubits(run->circuit);
        status = sampled_run(sampler, last_entries, run->options, result);
    }
    prism_sampler_destroy(sampler);
    free(last_entries);
    return status;
}

static prism_status run_on_chosen_backend(const run_request *run, prism_result *result) {
    const prism_run_options *options = run->options;
    const bool is_stim = run->circuit->format == PRISM_FORMAT_STIM;
    if (options->backend == PRISM_BACKEND_SAMPLER ||
        (options->backend == PRISM_BACKEND_AUTO && is_stim &&
         (options->shots > MAX_STIM_TABLEAU_SHOTS || needs_amplitudes(run->circuit)))) {
        return run_sampler(run, result);
    }
    if (options->backend == PRISM_BACKEND_STABILIZER || is_stim) {
        return run_stabilizer(run, result);
    }
    schedule plan;
    prism_status status = schedule_make(run->circuit, options->keep_state, &plan);
    const bool prefers_tableau =
        status == PRISM_OK && options->backend == PRISM_BACKEND_AUTO && !options->keep_state &&
        plan.num_slots > MAX_CLIFFORD_STATEVECTOR_QUBITS && !find_non_clifford(run->circuit);
    if (status == PRISM_OK && !prefers_tableau) {
        status = run_on_statevector(run, &plan, result);
    }
    schedule_free(&plan);
    return prefers_tableau ? run_stabilizer(run, result) : status;
}

static prism_status run_circuit(const run_request *run, prism_result *result) {
    prism_run_summary *summary = &result->summary;
    summary->shots = run->options->shots;
    summary->seed = run->options->seed;
    if (!run->options->has_seed) {
        TRY(prism_random_seed(&summary->seed));
    }
    TRY(run_on_chosen_backend(run, result));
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
