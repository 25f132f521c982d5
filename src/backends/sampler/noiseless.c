/* The run is a function of the state and of the entries that feedback can reach. So once a loop
 * brings both back, the rest of it repeats, and is copied instead of run. */
#include "backends/sampler/noiseless.h"

#include "backends/run/tableau_shot.h"
#include "backends/stabilizer/queueing.h"
#include "kernels/bits.h"
#include "support/error.h"

enum {
    MAX_QUBITS_FOR_ONE_THREAD = 4096,
    /* Watching a loop takes two more copies of the tableau, which are then 128 MiB each. */
    MAX_QUBITS_TO_WATCH = 16384,
    /* A look at the state costs about this many operations, and this many more for each qubit. */
    LOOK_OPERATIONS = 256,
    LOOK_OPERATIONS_PER_QUBIT = 8,
    LEAST_LOOKS = 8
};

/* About a minute's work. */
#define MAX_LOOP_OPERATIONS (UINT64_C(1) << 32)

typedef struct snapshot {
    uint64_t *words; /* as exported, and then the signs */
    uint64_t repetitions, entries;
} snapshot;

typedef struct loop_watch {
    shot_runner *run;
    const instruction *opening;
    uint64_t repetitions; /* done */
    uint32_t reach;       /* of feedback */
    snapshot earlier, latest;
} loop_watch;

static prism_status run_block(shot_runner *run, const instruction *step, const instruction *end);

/* ---- The record ---- */

static uint32_t entry_at(const uint64_t *bits, uint64_t index) {
    return bit_at(bits[index / 64], index % 64);
}

/* Fills the zero bits from `start` to `end` by repeating the `period` before them. */
static void repeat_bits(uint64_t *bits, uint64_t start, uint64_t end, uint64_t period) {
    for (uint64_t to = start, distance = period; to < end;) {
        const uint64_t from = to - distance;
        uint64_t count = 64 - (to % 64 > from % 64 ? to % 64 : from % 64);
        count = count < distance ? count : distance;
        count = count < end - to ? count : end - to;
        bits[to / 64] |= (bits[from / 64] >> from % 64 & UINT64_MAX >> (64 - count)) << to % 64;
        to += count;
        if (distance < 64 && to - start + period >= 2 * distance) {
            distance *= 2;
        }
    }
}

/* ---- Watching a loop ---- */

static size_t row_words(const shot_runner *run) {
    return (size_t)2 * ((run->program->circuit.num_qubits + 63) / 64);
}

static size_t all_rows(const shot_runner *run) {
    return (size_t)2 * run->program->circuit.num_qubits + 1;
}

static uint8_t *signs_of(const shot_runner *run, const snapshot *state) {
    return (uint8_t *)(state->words + all_rows(run) * row_words(run));
}

static prism_status look(loop_watch *watch, snapshot *state) {
    shot_runner *run = watch->run;
    if (!state->words) {
        TRY(ALLOCATE(&state->words, all_rows(run) * (row_words(run) + 1)));
    }
    TRY(shot_move_record_to_bits(run));
    state->repetitions = watch->repetitions;
    state->entries = run->entries_moved;
    return prism_tableau_export(run->tableau, state->words, signs_of(run, state));
}

/* The destabilizers decide no outcome, and may take far longer to come back. */
static bool has_come_back(const loop_watch *watch) {
    const shot_runner *run = watch->run;
    const snapshot *a = &watch->earlier, *b = &watch->latest;
    const size_t qubits = run->program->circuit.num_qubits, words = qubits * row_words(run);
    if (memcmp(signs_of(run, a) + qubits, signs_of(run, b) + qubits, qubits) != 0 ||
        memcmp(a->words + words, b->words + words, words * sizeof *a->words) != 0) {
        return false;
    }
    for (uint64_t back = 1; back <= watch->reach && back <= a->entries; back++) {
        if (entry_at(run->bits, a->entries - back) != entry_at(run->bits, b->entries - back)) {
            return false;
        }
    }
    return true;
}

static void skip_periods(loop_watch *watch, uint64_t total) {
    shot_runner *run = watch->run;
    const uint64_t period = watch->latest.repetitions - watch->earlier.repetitions;
    const uint64_t entries = watch->latest.entries - watch->earlier.entries;
    const uint64_t periods = (total - watch->repetitions) / period;
    repeat_bits(run->bits, run->entries_moved, run->entries_moved + periods * entries, entries);
    run->entries_moved += periods * entries;
    watch->repetitions += periods * period;
}

static prism_status repeat_body(loop_watch *watch, uint64_t times) {
    const prism_circuit *circuit = &watch->run->program->circuit;
    const instruction *opening = watch->opening;
    for (; times > 0; times--, watch->repetitions++) {
        TRY(run_block(watch->run, opening + 1,
                      opening + 1 + instruction_block(circuit, opening)->length));
        if (watch->run->operations > MAX_LOOP_OPERATIONS) {
            return FAIL(PRISM_ERROR_UNSUPPORTED,
                        "%s:%u: the noiseless run of this loop has not repeated itself in 2^32 "
                        "operations; sample without the reference, or give one",
                        instruction_source(circuit, opening), opening->line);
        }
    }
    return PRISM_OK;
}

/* Brent's search for a cycle, with a look after every `step` repetitions. */
static prism_status skip_cycle(loop_watch *watch, uint64_t total, uint64_t step) {
    TRY(repeat_body(watch, step));
    TRY(look(watch, &watch->earlier));
    while (total - watch->repetitions >= 2 * step) {
        TRY(repeat_body(watch, step));
        TRY(look(watch, &watch->latest));
        if (has_come_back(watch)) {
            skip_periods(watch, total);
            break;
        }
        if (watch->latest.repetitions == 2 * watch->earlier.repetitions) {
            const snapshot spare = watch->earlier;
            watch->earlier = watch->latest;
            watch->latest = spare;
        }
    }
    return PRISM_OK;
}

static uint32_t reach_of_feedback(const prism_circuit *circuit, const instruction *opening) {
    uint32_t reach = 0;
    for (uint32_t i = 1; i <= instruction_block(circuit, opening)->length; i++) {
        const uint32_t *pairs = instruction_targets(circuit, opening + i);
        for (uint32_t j = 0; opening[i].op == OP_FEEDBACK && j < opening[i].num_targets; j += 2) {
            reach = pairs[j] > reach ? pairs[j] : reach;
        }
    }
    return reach;
}

static prism_status run_loop(shot_runner *run, const instruction *opening) {
    const prism_circuit *circuit = &run->program->circuit;
    const circuit_block *loop = instruction_block(circuit, opening);
    const uint64_t look_cost =
        LOOK_OPERATIONS + (uint64_t)LOOK_OPERATIONS_PER_QUBIT * circuit->num_qubits;
    const uint64_t step = 1 + look_cost / (loop->body.operations + 1);
    loop_watch watch = {.run = run, .opening = opening};
    if (circuit->num_qubits <= MAX_QUBITS_TO_WATCH && loop->repetitions / step >= LEAST_LOOKS) {
        watch.reach = reach_of_feedback(circuit, opening);
        const prism_status status = skip_cycle(&watch, loop->repetitions, step);
        free(watch.earlier.words);
        free(watch.latest.words);
        TRY(status);
    }
    return repeat_body(&watch, loop->repetitions - watch.repetitions);
}

static prism_status run_block(shot_runner *run, const instruction *step, const instruction *end) {
    const prism_circuit *circuit = &run->program->circuit;
    while (step < end) {
        const instruction *first = step;
        while (step < end && step->op != OP_REPEAT) {
            step++;
        }
        TRY(shot_run_instructions(run, (size_t)(first - circuit->instructions.items),
                                  (size_t)(step - circuit->instructions.items)));
        if (step < end) {
            TRY(run_loop(run, step));
            step += 1 + instruction_block(circuit, step)->length;
        }
    }
    return PRISM_OK;
}

/* ---- The run ---- */

static bool always_go_on(void *user, double share) {
    (void)user;
    (void)share;
    return true;
}

static prism_status run_program(prism_context *context, shot_runner *run, uint64_t **record) {
    const prism_circuit *circuit = &run->program->circuit;
    const tableau_job job = {.gates = (double)circuit->totals.gates,
                             .measurements = (double)circuit->totals.measurements +
                                             (double)circuit->totals.resets,
                             .one_cpu_thread = circuit->num_qubits <= MAX_QUBITS_FOR_ONE_THREAD};
    TRY(ALLOCATE(record, circuit->totals.measurements / 64 + 1));
    TRY(tableau_create_for_job(context, circuit->num_qubits, job, &run->tableau));
    tableau_zero_coins(run->tableau);
    run->bits = *record;
    const instruction *steps = circuit->instructions.items;
    TRY(run_block(run, steps, steps + circuit->instructions.count));
    return shot_move_record_to_bits(run);
}

prism_status noiseless_record(prism_context *context, const prism_circuit *circuit,
                              uint64_t **record) {
    *record = NULL;
    if (circuit->totals.measurements == 0) {
        return ALLOCATE(record, 1);
    }
    tableau_program program;
    shot_runner run = {.program = &program, .progress = always_go_on, .noiseless = true};
    prism_status status = tableau_program_make(circuit, 0, &program);
    if (status == PRISM_OK) {
        status = run_program(context, &run, record);
    }
    prism_tableau_destroy(run.tableau);
    shot_runner_free(&run);
    tableau_program_free(&program);
    return status;
}
