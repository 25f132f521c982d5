#include "backends/run/branches.h"

#include "backends/run/clbits.h"
#include "backends/statevector/branching.h"
#include "circuit/classical.h"
#include "kernels/binomial.h"
#include "support/error.h"

/* A node's key gives those of its two children by their outcomes, 0 and 1, and these. */
enum { KEY_OF_ROOT = 2, KEY_OF_FINAL_DRAW = 3 };

enum { ACTIONS_BETWEEN_REPORTS = 1 << 14 };

/* Rounding gives an impossible outcome a probability near 1e-30; no run could show 1e-20. */
#define NEGLIGIBLE_PROBABILITY 1e-20

/* A place in the tree of outcomes, apart from the amplitudes. */
typedef struct cursor {
    size_t action;     /* the next to run */
    size_t depth;      /* outcomes drawn on the way here */
    size_t log_length; /* of the classical bits */
    uint64_t key;
    uint32_t turns; /* of loops */
} cursor;

/* The side of a split that runs second. */
typedef struct fork_point {
    cursor at; /* on the split */
    bool outcome;
    uint64_t shots; /* 0 once it has begun; it then stays only as a start for replays */
    statevector_snapshot *snapshot; /* may be NULL */
    uint64_t snapshot_bytes;
    double progress_end;
} fork_point;

/* The current branch fills the progress bar up to `end`, and its queued gates up to `queue_end`. */
typedef struct progress_bar {
    double done, queue_end, end;
    double reported;
    size_t first_queued; /* action */
} progress_bar;

typedef struct walk {
    const schedule *plan;
    const prism_run_options *options;
    prism_statevector *state;
    prism_run_summary *summary;
    cursor at;
    uint64_t shots;
    clbits bits;
    uint64_t *scratch;          /* for expressions */
    ARRAY_OF(bool) outcomes;    /* of this branch; those past at.depth are still to be replayed */
    ARRAY_OF(fork_point) forks; /* the smaller side runs first, so at most 53 are waiting */
    uint64_t free_bytes;        /* of the budget for snapshots */
    bool budget_is_known, memory_ran_short;
    progress_bar bar;
} walk;

/* ---- Progress ---- */

static bool report_share_of_queue(void *user, double share) {
    walk *run = user;
    const double fraction = run->bar.done + share * (run->bar.queue_end - run->bar.done);
    run->bar.reported = fmin(1, fmax(run->bar.reported, fraction));
    return run->options->progress(run->options->progress_user, run->bar.reported);
}

static prism_status report_progress(walk *run) {
    run->bar.done = run->bar.queue_end;
    if (run->options->progress && !report_share_of_queue(run, 0)) {
        return FAIL(PRISM_ERROR_CANCELLED, "the run was cancelled");
    }
    return PRISM_OK;
}

/* The queued gates are about to run. What follows them may have to run for several branches. */
static void allot_progress(walk *run) {
    progress_bar *bar = &run->bar;
    const double queued = fmax(0, (double)run->at.action - (double)bar->first_queued);
    const double later = (double)(run->plan->num_actions - run->at.action);
    const double share = queued / (1 + queued + later * (run->shots > 1 ? 4 : 1));
    bar->queue_end = bar->done + share * (bar->end - bar->done);
    bar->first_queued = run->at.action;
}

/* ---- Snapshots ---- */

static void drop_snapshot(walk *run, fork_point *point) {
    if (point->snapshot) {
        statevector_snapshot_free(run->state, point->snapshot);
        point->snapshot = NULL;
        run->free_bytes += point->snapshot_bytes;
    }
}

static void pop_fork(walk *run) {
    drop_snapshot(run, &run->forks.items[--run->forks.count]);
}

/* Gives up the oldest snapshots first, since theirs are the shortest replays. */
static bool make_room(walk *run, uint64_t bytes) {
    if (bytes <= run->free_bytes) {
        return true;
    }
    run->memory_ran_short = true;
    uint64_t budget = run->free_bytes;
    for (size_t i = 0; i < run->forks.count; i++) {
        budget += run->forks.items[i].snapshot ? run->forks.items[i].snapshot_bytes : 0;
    }
    for (size_t i = 0; bytes <= budget && bytes > run->free_bytes; i++) {
        drop_snapshot(run, &run->forks.items[i]);
    }
    return bytes <= budget;
}

/* Without memory for it, the fork simply has no snapshot. */
static prism_status try_snapshot(walk *run, fork_point *point, uint32_t slot, double weight) {
    if (!run->budget_is_known) {
        uint64_t spare = 0;
        TRY(statevector_spare_memory(run->state, &spare));
        const uint64_t wanted =
            run->options->has_branch_memory ? run->options->branch_memory : spare / 2;
        run->free_bytes = wanted < spare ? wanted : spare;
        run->budget_is_known = true;
    }
    point->snapshot_bytes = statevector_snapshot_bytes(run->state, slot);
    if (!make_room(run, point->snapshot_bytes)) {
        return PRISM_OK;
    }
    statevector_snapshot *snapshot = NULL;
    const prism_status status =
        statevector_snapshot_take(run->state, slot, point->outcome, weight, &snapshot);
    if (status == PRISM_ERROR_MEMORY) {
        run->memory_ran_short = true;
        return PRISM_OK;
    }
    TRY(status);
    point->snapshot = snapshot;
    run->free_bytes -= point->snapshot_bytes;
    return PRISM_OK;
}

/* ---- Actions ---- */

static prism_status apply_gate(walk *run, const action *gate) {
    const instruction *source = gate->source;
    const gate_info *info = &gate_table[source->gate];
    uint32_t targets[GATE_MAX_TARGETS] = {0};
    for (uint32_t j = 0; j < info->num_targets; j++) {
        targets[j] = action_slot(run->plan, gate, info->num_controls + j);
    }
    if (source->gate == GATE_SWAP) {
        return prism_statevector_apply_swap(run->state, targets[0], targets[1]);
    }
    prism_complex matrix[GATE_MAX_ENTRIES];
    gate_matrix(source->gate, instruction_arguments(run->plan->circuit, source), matrix);
    const prism_controls controls = {
        .ones = gate_slots(run->plan, gate, (1U << info->num_controls) - 1)};
    return prism_statevector_apply_matrix(run->state, targets, info->num_targets, matrix, controls);
}

static prism_status write_measured_bit(walk *run, const action *measurement, uint32_t content) {
    const uint32_t clbit = instruction_targets(run->plan->circuit, measurement->source)[1];
    return clbits_write(&run->bits, clbit, (uint8_t)content);
}

/* Measures or resets a qubit whose value is known. */
static prism_status use_known_value(walk *run, const action *act, bool value) {
    if (act->source->op == OP_MEASURE) {
        return write_measured_bit(run, act, value);
    }
    const uint32_t slot = action_slot(run->plan, act, 0);
    return value ? prism_statevector_apply_1q(run->state, slot, gate_table[GATE_X].fixed_matrix)
                 : PRISM_OK;
}

/* Ends a split, once the state has been projected on its outcome. */
static prism_status descend(walk *run, const action *split, bool outcome) {
    run->at.key = random_key(run->at.key, outcome);
    run->at.depth++;
    return use_known_value(run, split, outcome);
}

static prism_status refuse_to_keep_state(const walk *run, const instruction *source) {
    return FAIL(PRISM_ERROR_UNSUPPORTED,
                "%s:%u: this %s can go either way, so the shots share no single state; "
                "run exactly 1 shot to keep the state of that shot",
                instruction_source(run->plan->circuit, source), source->line,
                source->op == OP_RESET ? "reset" : "mid-circuit measurement");
}

/* Divides the shots, appends the outcome to follow now, and leaves a fork for the other. */
static prism_status choose_outcome(walk *run, const action *split, const double weights[2]) {
    const uint64_t zeros = binomial_split(run->shots, weights[0], weights[1], run->at.key, 0);
    const uint64_t shots[2] = {zeros, run->shots - zeros};
    const bool both_occur = shots[0] > 0 && shots[1] > 0;
    const bool both_can =
        fmin(weights[0], weights[1]) > NEGLIGIBLE_PROBABILITY * (weights[0] + weights[1]);
    if (run->options->keep_state && run->shots != 1 && (both_occur || both_can)) {
        return refuse_to_keep_state(run, split->source);
    }
    if (!both_occur) {
        return ARRAY_PUSH(&run->outcomes, run->shots > 0 ? shots[1] > 0 : weights[1] > weights[0]);
    }
    const bool first = shots[1] < shots[0];
    TRY(ARRAY_PUSH(&run->outcomes, first));
    TRY(ARRAY_RESERVE(&run->forks, 1));
    fork_point point = {
        .at = run->at, .outcome = !first, .shots = shots[!first], .progress_end = run->bar.end};
    point.at.log_length = run->bits.log.count;
    TRY(try_snapshot(run, &point, action_slot(run->plan, split, 0), weights[!first]));
    run->forks.items[run->forks.count++] = point;
    run->bar.end -= (run->bar.end - run->bar.done) * (double)point.shots / (double)run->shots;
    run->shots = shots[first];
    return PRISM_OK;
}

/* A replay weighs the state again although it knows the outcome. Its calls are then those of the
 * first visit, so its amplitudes equal a snapshot's to the bit, and the budget changes no count. */
static prism_status run_split(walk *run, const action *split) {
    const uint32_t slot = action_slot(run->plan, split, 0);
    const bool is_replay = run->at.depth < run->outcomes.count;
    if (!is_replay) {
        allot_progress(run);
    }
    double weights[2] = {0, 0};
    TRY(statevector_weights(run->state, slot, weights));
    TRY(report_progress(run));
    if (!is_replay) {
        TRY(choose_outcome(run, split, weights));
    }
    const bool outcome = run->outcomes.items[run->at.depth];
    TRY(statevector_project(run->state, slot, outcome, weights[outcome]));
    return descend(run, split, outcome);
}

static prism_status run_assignment(walk *run, const instruction *source) {
    const circuit_block *block = instruction_block(run->plan->circuit, source);
    TRY(classical_evaluate(run->plan->circuit, source, run->bits.ones, run->scratch));
    for (uint32_t i = 0; i < block->assigned.count; i++) {
        const uint8_t value = (uint8_t)clbits_read(run->scratch, i, 1);
        if (run->bits.contents[block->assigned.first + i] != value) {
            TRY(clbits_write(&run->bits, block->assigned.first + i, value));
        }
    }
    return PRISM_OK;
}

static prism_status run_jump(walk *run, const instruction *jump) {
    enum { TURNS_BETWEEN_REPORTS = 256 };
    if (jump_goes_back(run->plan->circuit, jump)) {
        if (run->shots == 0 && !run->options->keep_state) {
            return PRISM_OK; /* with no shot, the likelier outcome could keep the loop going */
        }
        TRY(classical_count_turn(run->plan->circuit, jump, &run->at.turns));
        TRY(run->at.turns % TURNS_BETWEEN_REPORTS == 0 ? report_progress(run) : PRISM_OK);
    }
    run->at.action = (size_t)jump->destination - 1; /* the walk adds 1 */
    return PRISM_OK;
}

static prism_status run_action(walk *run, const action *act) {
    const prism_circuit *circuit = run->plan->circuit;
    switch ((action_kind)act->kind) {
    case ACTION_NOTHING:
        break;
    case ACTION_GATE:
        return apply_gate(run, act);
    case ACTION_IF: {
        bool holds = false;
        TRY(classical_test(circuit, act->source, run->bits.ones, run->scratch, &holds));
        run->at.action += holds ? 0 : instruction_block(circuit, act->source)->length;
        break;
    }
    case ACTION_ASSIGN:
        return run_assignment(run, act->source);
    case ACTION_JUMP:
        return run_jump(run, act->source);
    case ACTION_WRITE_ZERO:
        return write_measured_bit(run, act, 0);
    case ACTION_WRITE_LATER:
    case ACTION_SPLIT: {
        const uint32_t slot = action_slot(run->plan, act, 0);
        bool value = false;
        if (statevector_known_value(run->state, slot, &value)) {
            return use_known_value(run, act, value);
        }
        return act->kind == ACTION_SPLIT ? run_split(run, act)
                                         : write_measured_bit(run, act, CLBIT_AWAITS + slot);
    }
    }
    return PRISM_OK;
}

/* ---- The walk ---- */

static prism_status finish_branch(walk *run, tally *counts) {
    for (; run->at.action < run->plan->num_actions; run->at.action++) {
        if (run->at.action % ACTIONS_BETWEEN_REPORTS == 0) {
            TRY(report_progress(run));
        }
        TRY(run_action(run, &run->plan->actions[run->at.action]));
    }
    allot_progress(run);
    /* A circuit that does not branch is simulated to its end even if nothing is drawn there. */
    if (run->shots == run->summary->shots) {
        TRY(prism_statevector_synchronize(run->state));
    }
    if (run->shots > 0) {
        TRY(clbits_draw(&run->bits, run->plan, run->state, run->shots,
                        random_key(run->at.key, KEY_OF_FINAL_DRAW), counts));
    }
    run->summary->plan.branches++;
    run->bar.queue_end = run->bar.end;
    return report_progress(run);
}

static cursor root_cursor(const walk *run) {
    return (cursor){.key = random_key(run->summary->seed, KEY_OF_ROOT)};
}

/* Goes back to the nearest saved state on the current branch, or to the start. */
static prism_status rewind_state(walk *run) {
    for (size_t i = run->forks.count; i-- > 0;) {
        const fork_point *point = &run->forks.items[i];
        if (point->shots == 0 && point->snapshot) {
            TRY(statevector_snapshot_restore(run->state, point->snapshot));
            run->at = point->at;
            clbits_rewind(&run->bits, run->at.log_length);
            return descend(run, &run->plan->actions[run->at.action++], point->outcome);
        }
    }
    run->at = root_cursor(run);
    clbits_rewind(&run->bits, 0);
    return prism_statevector_clear(run->state);
}

/* Takes up the latest fork, which is still waiting. */
static prism_status begin_fork(walk *run) {
    fork_point *point = &run->forks.items[run->forks.count - 1];
    run->shots = point->shots;
    point->shots = 0;
    run->outcomes.count = point->at.depth + 1;
    run->outcomes.items[point->at.depth] = point->outcome;
    run->bar.end = point->progress_end;
    run->bar.first_queued = point->at.action;
    run->summary->plan.replays += point->snapshot == NULL;
    TRY(rewind_state(run));

    if (!point->snapshot || !run->memory_ran_short) {
        pop_fork(run);
    } else if (run->forks.count > 1 && point[-1].shots == 0) {
        /* Every replay that could start from the older snapshot can start from this one. */
        drop_snapshot(run, &point[-1]);
        point[-1] = *point;
        run->forks.count--;
    }
    return PRISM_OK;
}

static prism_status walk_tree(walk *run, tally *counts) {
    TRY(clbits_create(circuit_stored_bits(run->plan->circuit), &run->bits));
    TRY(ALLOCATE(&run->scratch, run->plan->circuit->scratch_words));
    run->at = root_cursor(run);
    for (;;) {
        TRY(finish_branch(run, counts));
        while (run->forks.count > 0 && run->forks.items[run->forks.count - 1].shots == 0) {
            pop_fork(run);
        }
        if (run->forks.count == 0) {
            return PRISM_OK;
        }
        TRY(begin_fork(run));
    }
}

prism_status branches_run(const schedule *plan, const prism_run_options *options,
                          prism_statevector *state, tally *counts, prism_run_summary *summary) {
    walk run = {.plan = plan,
                .options = options,
                .state = state,
                .summary = summary,
                .shots = summary->shots,
                .bar = {.end = 1}};
    prism_statevector_set_progress(state, options->progress ? report_share_of_queue : NULL, &run);
    const prism_status status = walk_tree(&run, counts);
    prism_statevector_set_progress(state, NULL, NULL);
    while (run.forks.count > 0) {
        pop_fork(&run);
    }
    free(run.forks.items);
    free(run.outcomes.items);
    free(run.scratch);
    clbits_free(&run.bits);
    return status;
}
