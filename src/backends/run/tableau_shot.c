#include "backends/run/tableau_shot.h"

#include "backends/stabilizer/queueing.h"
#include "circuit/classical.h"
#include "circuit/cursor.h"
#include "kernels/philox.h"
#include "support/error.h"

#include <string.h>

enum { KEY_OF_COINS, KEY_OF_FAULTS };

enum {
    OPERATIONS_BETWEEN_REPORTS = 1 << 14,
    MAX_UNMOVED_ENTRIES = 1 << 20 /* they take a byte each, and moving them means waiting */
};

/* ---- Progress ---- */

/* Queueing an operation counts as half of its work, and the tableau reports the other half. */
static bool report_share_of_queue(void *user, double share) {
    const shot_runner *run = user;
    const double queued =
        (double)run->operations / (double)(run->program->circuit.totals.operations + 1);
    /* A loop can take a shot past its total. */
    return run->progress(run->progress_user, (queued < 1 ? queued : 1) * (1 + share) / 2);
}

static prism_status count_operations(shot_runner *run, uint64_t count) {
    run->operations += count;
    run->unreported_operations += count;
    if (run->unreported_operations < OPERATIONS_BETWEEN_REPORTS) {
        return PRISM_OK;
    }
    run->unreported_operations = 0;
    return report_share_of_queue(run, 0) ? PRISM_OK
                                         : FAIL(PRISM_ERROR_CANCELLED, "the run was cancelled");
}

/* ---- Noise ---- */

static uint32_t next_fault(shot_runner *run, double probability, uint32_t first, uint32_t end) {
    return run->noiseless ? end : faults_next_site(&run->faults, probability, first, end);
}

/* ---- The record ---- */

static void store_bit(shot_runner *run, uint64_t bit, uint64_t value) {
    uint64_t *word = &run->bits[bit / 64];
    *word = (*word & ~bit_mask(bit % 64)) | value << bit % 64;
}

prism_status shot_move_record_to_bits(shot_runner *run) {
    const uint64_t count = prism_tableau_record_length(run->tableau);
    if (count == 0) {
        return PRISM_OK;
    }
    TRY(ARRAY_RESERVE(&run->entries, count));
    TRY(prism_tableau_read_record(run->tableau, 0, count, run->entries.items));
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t bit = run->clbits.count ? run->clbits.items[i] : run->entries_moved + i;
        store_bit(run, bit, (run->entries.items[i] & PRISM_RECORD_ONE) != 0);
    }
    run->entries_moved += count;
    run->clbits.count = 0;
    return prism_tableau_clear_record(run->tableau);
}

/* Inverts the latest `count` entries as their instruction asks, and then flips some at random. */
static void disturb_entries(shot_runner *run, const instruction *step, uint32_t count) {
    const uint64_t first = prism_tableau_record_length(run->tableau) - count;
    for (uint32_t i = 0; step->inverted && i < count; i++) {
        tableau_flip_record(run->tableau, first + i);
    }
    const double probability = instruction_flip_probability(&run->program->circuit, step);
    for (uint32_t i = 0; (i = next_fault(run, probability, i, count)) < count; i++) {
        tableau_flip_record(run->tableau, first + i);
    }
}

/* ---- Instructions ---- */

static prism_status apply_pauli(shot_runner *run, uint32_t pauli, uint32_t qubit) {
    const clifford_form form = {.num_qubits = 1, .before = {clifford_of_pauli(pauli)}};
    return pauli == PRISM_PAULI_I ? PRISM_OK : tableau_apply_form(run->tableau, &form, &qubit, 1);
}

static prism_status run_record(shot_runner *run, const instruction *step) {
    const uint32_t *qubits = instruction_targets(&run->program->circuit, step);
    TRY((step->op == OP_RECORD ? prism_tableau_measure : prism_tableau_measure_reset)(
        run->tableau, step->pauli, qubits, step->num_targets, NULL));
    disturb_entries(run, step, step->num_targets);
    return PRISM_OK;
}

static prism_status run_record_product(shot_runner *run, const instruction *step) {
    const prism_pauli_term *terms = instruction_terms(&run->program->circuit, step);
    TRY(terms ? prism_tableau_measure_product(run->tableau, terms, step->num_targets, NULL)
              : tableau_record_constant(run->tableau, false));
    disturb_entries(run, step, 1);
    return PRISM_OK;
}

static prism_status run_feedback(shot_runner *run, const instruction *step) {
    const uint32_t *pairs = instruction_targets(&run->program->circuit, step);
    const uint64_t length = run->entries_moved + prism_tableau_record_length(run->tableau);
    for (uint32_t i = 0; i < step->num_targets; i += 2) {
        const uint64_t entry = length - pairs[i];
        if (entry >= run->entries_moved) {
            TRY(prism_tableau_apply_if(run->tableau, entry - run->entries_moved, step->pauli,
                                       pairs[i + 1]));
        } else if (bit_at(run->bits[entry / 64], entry % 64)) {
            TRY(apply_pauli(run, step->pauli, pairs[i + 1]));
        }
    }
    return PRISM_OK;
}

static prism_status run_noise(shot_runner *run, const instruction *step) {
    const uint32_t *qubits = instruction_targets(&run->program->circuit, step);
    noise_channel channel;
    noise_channel_of(&run->program->circuit, step, &channel);
    const uint32_t sites = step->num_targets / channel.num_qubits;
    const uint64_t first_herald = prism_tableau_record_length(run->tableau);
    for (uint32_t site = 0; channel.heralded && site < sites; site++) {
        TRY(tableau_record_constant(run->tableau, false));
    }
    const double probability = channel.num_outcomes ? channel.probability : 0;
    for (uint32_t site = 0; (site = next_fault(run, probability, site, sites)) < sites; site++) {
        const noise_outcome *outcome = faults_choose_outcome(&run->faults, &channel);
        for (uint32_t j = 0; j < channel.num_qubits; j++) {
            TRY(apply_pauli(run, outcome->paulis[j], qubits[site * channel.num_qubits + j]));
        }
        if (channel.heralded) {
            tableau_flip_record(run->tableau, first_herald + site);
        }
    }
    return PRISM_OK;
}

static prism_status run_correlated_error(shot_runner *run, const instruction *step) {
    const prism_circuit *circuit = &run->program->circuit;
    if (step->op == OP_ELSE_ERROR && run->chain_fired) {
        return PRISM_OK;
    }
    const double probability = circuit->arguments.items[step->first_argument];
    run->chain_fired = next_fault(run, probability, 0, 1) == 0;
    const prism_pauli_term *terms = instruction_terms(circuit, step);
    for (uint32_t i = 0; run->chain_fired && i < step->num_targets; i++) {
        TRY(apply_pauli(run, terms[i].pauli, terms[i].qubit));
    }
    return PRISM_OK;
}

static prism_status run_if(shot_runner *run, const instruction *step, circuit_cursor *cursor) {
    const prism_circuit *circuit = &run->program->circuit;
    TRY(shot_move_record_to_bits(run));
    bool holds = false;
    TRY(classical_test(circuit, step, run->bits, run->scratch.items, &holds));
    if (!holds) {
        cursor_skip_block(cursor, step);
    }
    return PRISM_OK;
}

static prism_status run_assignment(shot_runner *run, const instruction *step) {
    const circuit_block *block = instruction_block(&run->program->circuit, step);
    TRY(shot_move_record_to_bits(run));
    TRY(classical_evaluate(&run->program->circuit, step, run->bits, run->scratch.items));
    for (uint32_t i = 0; i < block->assigned.count; i++) {
        store_bit(run, block->assigned.first + i, clbits_read(run->scratch.items, i, 1));
    }
    return PRISM_OK;
}

static prism_status run_instruction(shot_runner *run, const instruction *step,
                                    circuit_cursor *cursor) {
    const prism_circuit *circuit = &run->program->circuit;
    switch ((opcode)step->op) {
    case OP_GATE:
        return tableau_apply_form(run->tableau,
                                  &run->program->forms[step - circuit->instructions.items],
                                  instruction_targets(circuit, step), step->num_targets);
    case OP_PRODUCT_PHASE:
        return prism_tableau_apply_product_phase(run->tableau, instruction_terms(circuit, step),
                                                 step->num_targets, step->inverted);
    case OP_RESET:
        return prism_tableau_reset(run->tableau, step->pauli, instruction_targets(circuit, step),
                                   step->num_targets, NULL);
    case OP_MEASURE:
        TRY(ARRAY_PUSH(&run->clbits, circuit->targets.items[step->first_target + 1]));
        return prism_tableau_measure(run->tableau, PRISM_PAULI_Z,
                                     instruction_targets(circuit, step), 1, NULL);
    case OP_IF:
        return run_if(run, step, cursor);
    case OP_ASSIGN:
        return run_assignment(run, step);
    case OP_JUMP:
        cursor->next = step->destination;
        return jump_goes_back(circuit, step) ? classical_count_turn(circuit, step, &run->turns)
                                             : PRISM_OK;
    case OP_RECORD:
    case OP_RECORD_RESET:
        return run_record(run, step);
    case OP_RECORD_PRODUCT:
        return run_record_product(run, step);
    case OP_FEEDBACK:
        return run_feedback(run, step);
    case OP_NOISE:
        return run_noise(run, step);
    case OP_ERROR:
    case OP_ELSE_ERROR:
        return run_correlated_error(run, step);
    case OP_ROTATION: /* no program has these two */
    case OP_EXPECTATION:
    case OP_SWEEP:  /* every sweep bit is 0 */
    case OP_REPEAT: /* the cursor's business */
    case OP_DETECTOR:
    case OP_OBSERVABLE:
    case OP_OBSERVABLE_PAULI:
        break;
    }
    return PRISM_OK;
}

prism_status shot_run_instructions(shot_runner *run, size_t first, size_t end) {
    circuit_cursor cursor;
    cursor_start(&cursor, &run->program->circuit);
    cursor.next = first;
    cursor.loops[0].end = end;
    for (const instruction *step = NULL; (step = cursor_next(&cursor));) {
        TRY(run_instruction(run, step, &cursor));
        TRY(count_operations(run, 1 + (uint64_t)step->num_targets));
        if (prism_tableau_record_length(run->tableau) >= MAX_UNMOVED_ENTRIES) {
            TRY(shot_move_record_to_bits(run));
        }
    }
    return PRISM_OK;
}

/* ---- A shot ---- */

static prism_status reach_end_of_prefix(shot_runner *run) {
    if (run->has_run && run->saved) {
        return prism_tableau_copy(run->tableau, run->saved);
    }
    if (run->has_run) {
        TRY(prism_tableau_clear(run->tableau));
    }
    run->has_run = true;
    TRY(shot_run_instructions(run, 0, run->program->prefix_length));
    return run->saved ? prism_tableau_copy(run->saved, run->tableau) : PRISM_OK;
}

prism_status shot_run(shot_runner *runner, uint64_t key, uint64_t *bits) {
    const tableau_program *program = runner->program;
    prism_tableau_set_progress(runner->tableau, report_share_of_queue, runner);
    runner->operations = 0;
    runner->faults = (fault_stream){.key = random_key(key, KEY_OF_FAULTS)};
    runner->chain_fired = false;
    runner->bits = bits;
    runner->entries_moved = 0;
    runner->turns = 0;
    TRY(ARRAY_RESERVE(&runner->scratch, program->circuit.scratch_words));
    if (program->circuit.num_hidden_bits > 0) {
        const size_t words = circuit_stored_bits(&program->circuit) / 64 + 1;
        TRY(ARRAY_RESERVE(&runner->stored, words));
        runner->bits = memset(runner->stored.items, 0, words * sizeof *bits);
    }

    TRY(count_operations(runner, 1));
    TRY(reach_end_of_prefix(runner));
    /* Coins are counted from here, so it makes no difference how the prefix was reached. */
    prism_tableau_seed(runner->tableau, random_key(key, KEY_OF_COINS));
    TRY(shot_run_instructions(runner, program->prefix_length, program->circuit.instructions.count));
    TRY(shot_move_record_to_bits(runner));
    if (runner->bits != bits) {
        memcpy(bits, runner->bits, circuit_first_hidden_bit(&program->circuit) / 8);
    }
    return prism_tableau_synchronize(runner->tableau);
}

void shot_runner_free(shot_runner *runner) {
    free(runner->clbits.items);
    free(runner->entries.items);
    free(runner->stored.items);
    free(runner->scratch.items);
}
