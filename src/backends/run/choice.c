#include "backends/run/choice.h"

#include "backends/run/branches.h"
#include "backends/run/estimates.h"
#include "backends/run/sampled.h"
#include "backends/statevector/branching.h"
#include "support/error.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* With noise, compiling a sampler costs as much as 20 to 60 shots on a tableau. */
enum { MAX_STIM_TABLEAU_SHOTS = 32 };

/* A statevector that is this quick leaves too little to gain by looking at the others. */
static const double QUICK_SECONDS = 1e-3;

/* A trial on the statevector reports no progress, and may be wasted, so it is short and small. */
static const double MOST_TRIAL_SECONDS = 1, MOST_TRIAL_SHARE = 0.25;
enum { MOST_TRIAL_QUBITS = 24 };

static const char *const BACKEND_NAMES[] = {[PRISM_BACKEND_STATEVECTOR] = "statevector",
                                            [PRISM_BACKEND_STABILIZER] = "stabilizer",
                                            [PRISM_BACKEND_SAMPLER] = "sampler"};

typedef struct chooser {
    prism_context *context;
    const prism_circuit *circuit;
    const prism_run_options *options;
    backend_choice *choice;
} chooser;

/* ---- Preparing a backend ---- */

/* `budget` may be NULL. */
static prism_status prepare(const chooser *job, prism_backend backend, dense_budget *budget) {
    backend_choice *choice = job->choice;
    choice->backend = backend;
    if (backend == PRISM_BACKEND_STATEVECTOR) {
        return schedule_make(job->circuit, job->options->keep_state, &choice->plan);
    }
    if (backend == PRISM_BACKEND_STABILIZER) {
        return tableau_program_make(job->circuit, job->options->shots, &choice->program);
    }
    TRY(sampled_check_shots(job->options->shots));
    return sampled_compile(job->context, job->circuit, budget, &choice->sampler,
                           &choice->last_entries);
}

static void note_refusal(backend_verdict *verdict, const char *why) {
    verdict->refuses = true;
    (void)snprintf(verdict->why, sizeof verdict->why, "%s", why);
}

/* A backend's limits depend on the circuit alone, so a refusal may steer the choice. A lack of
 * memory may not, and ends the run. */
static prism_status consider(const chooser *job, prism_backend backend, dense_budget *budget) {
    const prism_status status = prepare(job, backend, budget);
    if (status != PRISM_ERROR_UNSUPPORTED) {
        return status;
    }
    note_refusal(&job->choice->verdicts[backend], prism_last_error());
    return PRISM_OK;
}

static void free_all_but(backend_choice *choice, prism_backend kept) {
    if (kept != PRISM_BACKEND_STATEVECTOR) {
        schedule_free(&choice->plan);
        choice->plan = (schedule){0};
    }
    if (kept != PRISM_BACKEND_STABILIZER) {
        tableau_program_free(&choice->program);
        choice->program = (tableau_program){0};
    }
    if (kept != PRISM_BACKEND_SAMPLER) {
        prism_sampler_destroy(choice->sampler);
        free(choice->last_entries);
        choice->sampler = NULL;
        choice->last_entries = NULL;
    }
}

/* ---- Reasons ---- */

static void add_to_reason(backend_choice *choice, const char *text) {
    const size_t used = strlen(choice->reason);
    (void)snprintf(choice->reason + used, sizeof choice->reason - used, "%s", text);
}

static void list_estimates(backend_choice *choice) {
    add_to_reason(choice, "the least estimated time on one core");
    for (prism_backend each = PRISM_BACKEND_STATEVECTOR; each <= PRISM_BACKEND_SAMPLER; each++) {
        const backend_verdict *verdict = &choice->verdicts[each];
        char estimate[32], item[64];
        (void)snprintf(estimate, sizeof estimate, "%.2g s", verdict->seconds);
        (void)snprintf(item, sizeof item, "%s %s %s", each == PRISM_BACKEND_STATEVECTOR ? ":" : ",",
                       BACKEND_NAMES[each],
                       verdict->refuses          ? "ruled out"
                       : isinf(verdict->seconds) ? "too large"
                       : verdict->seconds > 0    ? estimate
                                                 : "slower");
        add_to_reason(choice, item);
    }
}

prism_status choice_explain_failure(const backend_choice *choice, const prism_circuit *circuit,
                                    const prism_run_options *options, prism_status status) {
    const bool is_refusal = choice->verdicts[choice->backend].refuses;
    if (options->backend != PRISM_BACKEND_AUTO || options->keep_state ||
        (status != PRISM_ERROR_MEMORY && !is_refusal)) {
        return status;
    }
    const char *whys[PRISM_BACKEND_SAMPLER + 1] = {0};
    bool all_fail = true;
    for (prism_backend each = PRISM_BACKEND_STATEVECTOR; each <= PRISM_BACKEND_SAMPLER; each++) {
        const backend_verdict *verdict = &choice->verdicts[each];
        all_fail &= verdict->refuses || isinf(verdict->seconds) || each == choice->backend;
        whys[each] = each == choice->backend ? prism_last_error()
                     : verdict->refuses      ? verdict->why
                     : isinf(verdict->seconds)
                         ? "the state is too large"
                         : "estimated to be slower, so tried only if asked for";
    }
    return FAIL(status, "%s: %s. Statevector: %s. Stabilizer: %s. Sampler: %s",
                circuit->sources.items[0],
                all_fail ? "no backend can run this circuit" : "the chosen backend lacks memory",
                whys[PRISM_BACKEND_STATEVECTOR], whys[PRISM_BACKEND_STABILIZER],
                whys[PRISM_BACKEND_SAMPLER]);
}

/* ---- Choosing ---- */

static prism_status choose_for_stim(const chooser *job) {
    backend_choice *choice = job->choice;
    note_refusal(&choice->verdicts[PRISM_BACKEND_STATEVECTOR], "it takes only OpenQASM");
    const bool few_shots = job->options->shots <= MAX_STIM_TABLEAU_SHOTS;
    TRY(consider(job, few_shots ? PRISM_BACKEND_STABILIZER : PRISM_BACKEND_SAMPLER, NULL));
    if (!choice->verdicts[choice->backend].refuses) {
        add_to_reason(choice, few_shots ? "too few shots to repay compiling a sampler"
                                        : "enough shots to repay compiling a sampler");
        return PRISM_OK;
    }
    TRY(consider(job, few_shots ? PRISM_BACKEND_SAMPLER : PRISM_BACKEND_STABILIZER, NULL));
    add_to_reason(choice, "no other backend takes this circuit");
    return choice->verdicts[choice->backend].refuses ? PRISM_ERROR_UNSUPPORTED : PRISM_OK;
}

/* Leaves a sampler in the choice only if it is expected to beat `rival_seconds`. */
static prism_status consider_sampler(const chooser *job, double rival_seconds) {
    backend_choice *choice = job->choice;
    const uint64_t shots = job->options->shots;
    const double compiling = estimate_sampler_compiling(job->circuit, choice->plan.num_slots);
    const double least = compiling + estimate_sampler_drawing(job->circuit, shots);
    const bool is_clifford = !choice->verdicts[PRISM_BACKEND_STABILIZER].refuses;
    const double at_risk = is_clifford ? 0 : compiling + estimate_sampler_angles(job->circuit);
    if (least >= rival_seconds || at_risk > BUDGET_SHARE_AT_RISK * rival_seconds) {
        return PRISM_OK;
    }
    dense_budget budget = {.shots = (double)shots, .rival_seconds = rival_seconds - least};
    TRY(consider(job, PRISM_BACKEND_SAMPLER, &budget));
    backend_verdict *verdict = &choice->verdicts[PRISM_BACKEND_SAMPLER];
    verdict->seconds = choice->sampler ? least + budget.seconds : 0;
    verdict->refuses &= !budget.is_slower;
    return PRISM_OK;
}

/* A run that keeps its state is refused at the first outcome that can go either way. With no shots
 * it draws nothing, so the seed has no say. */
static prism_status find_whether_one_branch(const chooser *job, bool *has_one_branch) {
    const schedule *plan = &job->choice->plan;
    prism_statevector *state = NULL;
    TRY(statevector_create_for_job(job->context, plan->num_slots, schedule_estimate_gates(plan, 1),
                                   &state));
    const prism_status status = branches_run(plan, &(prism_run_options){.keep_state = true}, state,
                                             &(tally){0}, &(prism_run_summary){0});
    prism_statevector_destroy(state);
    *has_one_branch = status == PRISM_OK;
    return status == PRISM_ERROR_UNSUPPORTED ? PRISM_OK : status;
}

/* The estimate cannot see that a transpiled circuit has uncomputed the ancillas that it resets. */
static prism_status reconsider_statevector(const chooser *job) {
    backend_choice *choice = job->choice;
    if (choice->backend == PRISM_BACKEND_STATEVECTOR ||
        choice->plan.num_slots > MOST_TRIAL_QUBITS) {
        return PRISM_OK;
    }
    const double one_branch = estimate_statevector(&choice->plan, 1);
    if (one_branch > MOST_TRIAL_SECONDS ||
        one_branch > MOST_TRIAL_SHARE * choice->verdicts[choice->backend].seconds) {
        return PRISM_OK;
    }
    bool has_one_branch = false;
    TRY(find_whether_one_branch(job, &has_one_branch));
    if (has_one_branch) {
        choice->backend = PRISM_BACKEND_STATEVECTOR;
        choice->verdicts[PRISM_BACKEND_STATEVECTOR].seconds = one_branch;
    }
    return PRISM_OK;
}

/* A statevector that is too large remains the last resort, and reports its own need of memory. */
static prism_status choose_for_qasm(const chooser *job) {
    backend_choice *choice = job->choice;
    backend_verdict *verdicts = choice->verdicts;
    prism_backend best = PRISM_BACKEND_STATEVECTOR;
    TRY(prepare(job, best, NULL));
    verdicts[best].seconds = estimate_statevector(&choice->plan, job->options->shots);
    if (verdicts[best].seconds <= QUICK_SECONDS) {
        add_to_reason(choice, "estimated at under a millisecond");
        return PRISM_OK;
    }
    TRY(consider(job, PRISM_BACKEND_STABILIZER, NULL));
    backend_verdict *tableau = &verdicts[PRISM_BACKEND_STABILIZER];
    if (!tableau->refuses) {
        tableau->seconds = estimate_tableau(&choice->program, job->options->shots);
        best = tableau->seconds < verdicts[best].seconds ? PRISM_BACKEND_STABILIZER : best;
    }
    TRY(consider_sampler(job, verdicts[best].seconds));
    choice->backend = choice->sampler ? PRISM_BACKEND_SAMPLER : best;
    TRY(reconsider_statevector(job));
    list_estimates(choice);
    return PRISM_OK;
}

prism_status choice_make(prism_context *context, const prism_circuit *circuit,
                         const prism_run_options *options, backend_choice *choice) {
    *choice = (backend_choice){0};
    const chooser job = {context, circuit, options, choice};
    if (options->backend != PRISM_BACKEND_AUTO) {
        add_to_reason(choice, "it was asked for");
        return prepare(&job, options->backend, NULL);
    }
    if (options->keep_state) {
        add_to_reason(choice, "only the statevector has a state to keep");
        return prepare(&job, PRISM_BACKEND_STATEVECTOR, NULL);
    }
    TRY(circuit->format == PRISM_FORMAT_STIM ? choose_for_stim(&job) : choose_for_qasm(&job));
    free_all_but(choice, choice->backend);
    return PRISM_OK;
}

void choice_free(backend_choice *choice) {
    free_all_but(choice, PRISM_BACKEND_AUTO);
}
