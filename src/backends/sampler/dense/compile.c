#include "backends/sampler/dense/compile.h"

#include "backends/sampler/dense/cpu_evolve.h"
#include "backends/sampler/dense/deferral.h"
#include "backends/sampler/dense/forward.h"
#include "backends/sampler/reference.h"
#include "support/error.h"

/* Another order is tried while a pass costs less than this many runs of the best program so far,
 * and a program is run once just to learn its path if it costs less than this much work. */
static const double RUNS_PER_PASS = 1e3, CHEAP_WORK = 1e7;
static const double SMALL_SHOT_BYTES = 0x1p26;
/* With a budget, the search for an order that is narrow enough ends here even with no rival. */
static const double MOST_HOPELESS_SECONDS = 3;

enum { DEFERRED_RULES = 5 };

typedef struct ordered_program {
    operation_list list;
    step_list steps;
} ordered_program;

typedef struct compilation {
    const prism_circuit *circuit;
    const prism_compile_options *options;
    dense_budget *budget; /* may be NULL */
    swept_circuit swept;
    fingerprint *noise;
    ordered_program best, candidate;
    key_basis keys;
} compilation;

/* ---- The budget ---- */

static double pass_seconds(const compilation *job, ordering_rule rule) {
    const circuit_totals *totals = &job->circuit->totals;
    double live = 0;
    for (uint64_t i = 0; i < totals->rotations; i++) {
        live += job->swept.rotations[i].live;
    }
    const double walk =
        (double)totals->operations * (5e-8 + 5e-10 * job->swept.qubits) + 1.5e-6 * live;
    if (rule < ORDER_DEFERRED) {
        return walk;
    }
    const double deferred = fmin(MOST_DEFERRED, (double)(totals->measurements + totals->resets));
    return walk +
           7e-8 * (1 + rule - ORDER_DEFERRED) * deferred * deferred * job->best.list.peak_active;
}

/* Shots with the same key and path share a run, though the cache misses each a few times. */
static double evolving_seconds(const compilation *job) {
    const operation_list *list = &job->best.list;
    if (list->peak_active > DENSE_MAX_QUBITS) {
        return INFINITY;
    }
    const double path_bits = fmin(64, (double)list->branches + (double)job->keys.bits);
    return fmin(job->budget->shots, ldexp(3, (int)path_bits)) *
           dense_work_seconds(job->best.steps.work);
}

static prism_status give_up(const compilation *job) {
    const char *name = job->circuit->sources.items[0];
    const uint32_t peak = job->best.list.peak_active;
    if (peak > DENSE_MAX_QUBITS) {
        return FAIL(PRISM_ERROR_UNSUPPORTED,
                    "%s: the best plan that a short search found has k = %u%s active qubits, and "
                    "the limit is k = %d",
                    name, peak, job->best.list.cut_short ? " or more" : "", DENSE_MAX_QUBITS);
    }
    job->budget->is_slower = true;
    return FAIL(PRISM_ERROR_UNSUPPORTED, "%s: the sampler is estimated to be slower", name);
}

/* A pass is a gamble until some order is known to beat the rival. */
static prism_status pay_for_pass(const compilation *job, ordering_rule rule) {
    dense_budget *budget = job->budget;
    if (!budget) {
        return PRISM_OK;
    }
    budget->seconds += pass_seconds(job, rule);
    const double evolving = rule == 0 ? INFINITY : evolving_seconds(job);
    const bool is_too_wide = rule > 0 && isinf(evolving);
    const bool may_gamble = budget->seconds <= BUDGET_SHARE_AT_RISK * budget->rival_seconds &&
                            !(is_too_wide && budget->seconds > MOST_HOPELESS_SECONDS);
    return may_gamble || budget->seconds + evolving < budget->rival_seconds ? PRISM_OK
                                                                            : give_up(job);
}

/* The planning is spent either way, so only what remains is held against the rival. */
static prism_status pay_for_shots(const compilation *job) {
    if (!job->budget) {
        return PRISM_OK;
    }
    const double evolving = evolving_seconds(job);
    job->budget->seconds += evolving;
    return evolving < job->budget->rival_seconds ? PRISM_OK : give_up(job);
}

/* ---- The order ---- */

static void ordered_program_free(ordered_program *program) {
    operation_list_free(&program->list);
    step_list_free(&program->steps);
}

static double cost_of(const ordered_program *program) {
    const uint32_t peak = program->list.peak_active;
    return peak > DENSE_MAX_QUBITS ? 1e100 * peak : program->steps.work;
}

static prism_status choose_order(compilation *job) {
    const prism_circuit *circuit = job->circuit;
    TRY(noise_of_rotations(&job->swept, circuit->totals.rotations, &job->noise));
    const forward_task task = {circuit, job->options->record, &job->swept, job->noise};
    const double pass_work = (double)circuit->totals.operations * (100 + job->swept.qubits / 8.0);
    const ordering_rule rules =
        ORDER_DEFERRED + (circuit->totals.expectations ? 0 : DEFERRED_RULES);
    for (ordering_rule rule = 0; rule < rules; rule++) {
        ordered_program *tried = &job->candidate;
        TRY(pay_for_pass(job, rule));
        TRY(forward_pass(&task, rule, &tried->list));
        const bool gave_up = tried->list.peak_active == UINT32_MAX;
        TRY(tried->list.peak_active <= DENSE_MAX_QUBITS
                ? steps_from_operations(&tried->list, &tried->steps)
                : PRISM_OK);
        if (rule == 0 || cost_of(tried) < cost_of(&job->best)) {
            const ordered_program beaten = job->best;
            job->best = *tried;
            *tried = beaten;
        }
        ordered_program_free(tried);
        if (gave_up ||
            pass_work * rule_beam_width(rule + 1) > RUNS_PER_PASS * cost_of(&job->best)) {
            break;
        }
    }
    return PRISM_OK;
}

static prism_status check_width(const compilation *job) {
    const uint32_t peak = job->best.list.peak_active;
    const char *name = job->circuit->sources.items[0];
    if (peak > DENSE_MAX_QUBITS) {
        return job->budget ? give_up(job)
                           : FAIL(PRISM_ERROR_MEMORY,
                                  "%s: the circuit has k = %u%s active qubits at its widest, so a "
                                  "shot needs 2^%u "
                                  "bytes of memory, which is %s or more, and the limit is k = %d",
                                  name, peak, job->best.list.cut_short ? " or more" : "", peak + 4,
                                  bytes_as_text(ldexp(16, peak < 64 ? (int)peak : 64)).text,
                                  DENSE_MAX_QUBITS);
    }
    return PRISM_OK;
}

static prism_status check_memory(const compilation *job) {
    const uint32_t peak = job->best.list.peak_active;
    const char *name = job->circuit->sources.items[0];
    const double bytes = 16 * (double)job->best.steps.amplitude_cells;
    const double available = bytes < SMALL_SHOT_BYTES ? bytes : (double)memory_available();
    if (bytes > available) {
        return FAIL(PRISM_ERROR_MEMORY,
                    "%s: the circuit has k = %u active qubits at its widest, so a shot needs %s of "
                    "memory, and the host has %s free",
                    name, peak, bytes_as_text(bytes).text, bytes_as_text(available).text);
    }
    return PRISM_OK;
}

/* ---- The reference ---- */

/* NOLINTBEGIN(readability-non-const-parameter): written through the batch */
prism_status dense_finish_row(const dense_plan *plan, const uint64_t *tie_forms,
                              path_interval *path, uint64_t *row, double *expectations) {
    /* NOLINTEND(readability-non-const-parameter) */
    const dense_batch batch = {.program = plan->program,
                               .rows = {.words = row, .count = 1, .row_words = plan->row_words},
                               .expectations = expectations};
    void *cells = NULL;
    TRY(memory_map(evolve_bytes(&plan->program, 1), &cells));
    *path = (path_interval){.uniform = path->uniform, .width = WHOLE_INTERVAL};
    dense_split_kernel(cpu_best_isa())(&batch, &(dense_run){0, NO_ENTRY}, 1, path, tie_forms,
                                       cells);
    memory_unmap(cells, evolve_bytes(&plan->program, 1));
    return PRISM_OK;
}

static prism_status run_noiselessly(dense_plan *plan, operation_list *list, uint64_t *row) {
    /* The program keeps only the words of a form that its branches reach. */
    for (size_t b = 0; b < list->branches; b++) {
        memmove(list->tie_forms.items + b * plan->program.branch_words,
                list->tie_forms.items + b * list->branch_words,
                plan->program.branch_words * sizeof *row);
    }
    path_interval path = {0};
    TRY(dense_finish_row(plan, list->tie_forms.items, &path, row, NULL));
    if (path.width == WHOLE_INTERVAL && path.redraws == 0) {
        TRY(ALLOCATE(&plan->keyless_flips, plan->row_words));
        memcpy(plan->keyless_flips, row, plan->row_words * sizeof *row);
    }
    return PRISM_OK;
}

/* A finished row lacks only each output's constant to be the real outcomes. Against the noiseless
 * shot that constant cancels, and the noiseless path's flips take its place. */
static prism_status make_reference(compilation *job, compiled_rows *made) {
    const prism_compile_options *options = job->options;
    const operation_list *list = &job->best.list;
    const bool is_relative = (options->record == PRISM_SAMPLE_MEASUREMENTS) !=
                             (options->reference_kind == PRISM_REFERENCE_NOISELESS);
    if (made->dense->flips_outputs && (is_relative || made->dense->work < CHEAP_WORK)) {
        TRY(run_noiselessly(made->dense, &job->best.list, made->reference));
    }
    const size_t relative = is_relative ? reference_length(job->circuit, options->record) : 0;
    const size_t outputs = record_length(job->circuit, options->record);
    for (size_t bit = relative; bit < 64 * (size_t)made->rows.row_words; bit++) {
        const bool constant = bit < outputs && (list->output_forms[bit * list->branch_words] & 1);
        if (words_bit(made->reference, bit) != constant) {
            words_flip(made->reference, bit);
        }
    }
    for (size_t bit = 0; bit < options->reference_bits; bit++) {
        made->reference[bit / 64] ^= (uint64_t)bit_at(options->reference[bit / 8], bit % 8)
                                     << bit % 64;
    }
    return PRISM_OK;
}

static prism_status copy_clifford_reference(prism_context *context, const compilation *job,
                                            uint64_t *row) {
    uint64_t *bits = NULL;
    const prism_status status = reference_make(context, job->circuit, job->options, &bits);
    const uint64_t outputs = record_length(job->circuit, job->options->record);
    for (size_t bit = 0; status == PRISM_OK && bits && bit < outputs; bit++) {
        row[bit / 64] |= bits[bit / 64] & bit_mask(bit % 64);
    }
    free(bits);
    return status;
}

/* ---- The whole ---- */

static prism_status compile(prism_context *context, compilation *job, compiled_rows *made) {
    const prism_circuit *circuit = job->circuit;
    TRY(network_from_circuit(circuit, job->options, &job->swept));
    made->qubits = job->swept.qubits;
    if (circuit_is_dense(circuit)) {
        TRY(choose_order(job));
        TRY(check_width(job));
    }
    const uint64_t outputs = record_length(circuit, job->options->record);
    TRY(find_keys(circuit, &job->swept, &job->best.list, &job->keys));
    if (circuit_is_dense(circuit)) {
        /* In this order, so that free memory has no say in the choice of a backend. */
        TRY(pay_for_shots(job));
        TRY(check_memory(job));
    }
    TRY(row_network_from(job->swept.net, outputs + circuit->totals.expectations, &job->keys,
                         &made->rows));
    swept_circuit_free(&job->swept);
    TRY(ALLOCATE(&made->reference, made->rows.row_words));
    if (!circuit_is_dense(circuit)) {
        return copy_clifford_reference(context, job, made->reference);
    }
    TRY(dense_plan_create(&job->best.list, &job->best.steps, &job->keys, &made->rows, outputs,
                          &made->dense));
    return make_reference(job, made);
}

prism_status compile_rows(prism_context *context, const prism_circuit *circuit,
                          const prism_compile_options *options, dense_budget *budget,
                          compiled_rows *made) {
    *made = (compiled_rows){0};
    compilation job = {.circuit = circuit, .options = options, .budget = budget};
    const prism_status status = compile(context, &job, made);
    swept_circuit_free(&job.swept);
    free(job.noise);
    ordered_program_free(&job.best);
    ordered_program_free(&job.candidate);
    key_basis_free(&job.keys);
    return status;
}

void compiled_rows_free(compiled_rows *made) {
    network_destroy(made->rows.net);
    dense_plan_destroy(made->dense);
    free(made->reference);
    *made = (compiled_rows){0};
}
