/* The public gates and measurements, and the record of outcomes. */
#include "backends/stabilizer/tableau.h"

_Static_assert((int)PRISM_RECORD_ONE == (int)OUTCOME_ONE &&
                   (int)PRISM_RECORD_RANDOM == (int)OUTCOME_RANDOM,
               "outcomes are copied into the record");

static prism_status check_qubits(const prism_tableau *tableau, const uint32_t *qubits,
                                 size_t count) {
    if (count > 0) {
        REQUIRE_POINTER(qubits);
    }
    for (size_t i = 0; i < count; i++) {
        if (qubits[i] >= tableau->num_qubits) {
            return FAIL(PRISM_ERROR_ARGUMENT, "qubit %u is out of range for %u qubits", qubits[i],
                        tableau->num_qubits);
        }
    }
    return PRISM_OK;
}

static prism_status check_pauli(prism_pauli pauli, prism_pauli least) {
    if ((unsigned)pauli < (unsigned)least || (unsigned)pauli > PRISM_PAULI_Y) {
        return FAIL(PRISM_ERROR_ARGUMENT, "%d is not a Pauli %sX, Y or Z", (int)pauli,
                    least ? "basis " : "I, ");
    }
    return PRISM_OK;
}

static prism_status check_forced(const uint8_t *forced, size_t count) {
    for (size_t i = 0; forced && i < count; i++) {
        if (forced[i] > 1) {
            return FAIL(PRISM_ERROR_ARGUMENT, "forced outcome %zu is %u, not 0 or 1", i, forced[i]);
        }
    }
    return PRISM_OK;
}

static prism_status check_product(prism_tableau *tableau, const prism_pauli_term *terms,
                                  size_t count) {
    for (size_t i = 0; i < count; i++) {
        REQUIRE_POINTER(terms);
        TRY(check_qubits(tableau, &terms[i].qubit, 1));
        TRY(check_pauli(terms[i].pauli, PRISM_PAULI_I));
    }
    qubit_use *uses = tableau->queue.uses;
    size_t distinct = 0;
    for (; distinct < count && !uses[terms[distinct].qubit].named; distinct++) {
        uses[terms[distinct].qubit].named = true;
    }
    for (size_t i = 0; i < distinct; i++) {
        uses[terms[i].qubit].named = false;
    }
    return distinct == count
               ? PRISM_OK
               : FAIL(PRISM_ERROR_ARGUMENT, "qubit %u is named twice", terms[distinct].qubit);
}

/* ---- Gates ---- */

prism_status tableau_apply_form(prism_tableau *tableau, const clifford_form *form,
                                const uint32_t *qubits, size_t count) {
    return tableau_conclude(tableau, queue_form(tableau, form, qubits, count));
}

prism_status prism_tableau_apply(prism_tableau *tableau, prism_clifford gate,
                                 const uint32_t *qubits, size_t count) {
    REQUIRE_TABLEAU(tableau);
    if ((unsigned)gate >= PRISM_CLIFFORD_COUNT) {
        return FAIL(PRISM_ERROR_ARGUMENT, "%d is not a Clifford gate", (int)gate);
    }
    const clifford_form *form = clifford_form_of(gate);
    TRY(check_qubits(tableau, qubits, count));
    if (form->num_qubits == 2 && count % 2) {
        return FAIL(PRISM_ERROR_ARGUMENT, "a two-qubit gate needs pairs, and %zu qubits is odd",
                    count);
    }
    for (size_t i = 0; form->num_qubits == 2 && i < count; i += 2) {
        if (qubits[i] == qubits[i + 1]) {
            return FAIL(PRISM_ERROR_ARGUMENT, "qubit %u is named twice in a pair", qubits[i]);
        }
    }
    return tableau_apply_form(tableau, form, qubits, count);
}

/* Maps the product to Z on its first qubit, or back. Each gate here is its own inverse, and those
 * of one kind commute. */
static prism_status gather_parity(prism_tableau *tableau, const prism_pauli_term *terms,
                                  size_t count, bool undo) {
    static const prism_clifford TO_Z[] = {[PRISM_PAULI_X] = PRISM_GATE_H,
                                          [PRISM_PAULI_Y] = PRISM_GATE_H_YZ,
                                          [PRISM_PAULI_Z] = PRISM_GATE_I};
    for (int stage = 0; stage < 2; stage++) {
        const bool changes_basis = stage == undo;
        for (size_t i = !changes_basis; i < count; i++) {
            const uint32_t pair[2] = {terms[i].qubit, terms[0].qubit};
            if (terms[i].pauli != PRISM_PAULI_I) {
                const clifford_form *form =
                    clifford_form_of(changes_basis ? TO_Z[terms[i].pauli] : PRISM_GATE_CX);
                TRY(queue_form(tableau, form, pair, form->num_qubits));
            }
        }
    }
    return PRISM_OK;
}

static prism_status phase_product(prism_tableau *tableau, const prism_pauli_term *terms,
                                  size_t count, bool inverse) {
    for (; count > 0 && terms->pauli == PRISM_PAULI_I; count--) {
        terms++;
    }
    if (count == 0) {
        return PRISM_OK;
    }
    TRY(gather_parity(tableau, terms, count, false));
    TRY(queue_form(tableau, clifford_form_of(inverse ? PRISM_GATE_S_DAG : PRISM_GATE_S),
                   &terms->qubit, 1));
    return gather_parity(tableau, terms, count, true);
}

prism_status prism_tableau_apply_product_phase(prism_tableau *tableau,
                                               const prism_pauli_term *terms, size_t count,
                                               bool inverse) {
    REQUIRE_TABLEAU(tableau);
    TRY(check_product(tableau, terms, count));
    return tableau_conclude(tableau, phase_product(tableau, terms, count, inverse));
}

/* ---- The record ---- */

static prism_status append_entry(measurement_record *record, uint8_t entry, uint32_t slot) {
    TRY(ARRAY_PUSH(&record->entries, entry));
    return ARRAY_PUSH(&record->slots, slot);
}

prism_status tableau_record_constant(prism_tableau *tableau, bool value) {
    REQUIRE_TABLEAU(tableau);
    return tableau_conclude(tableau, append_entry(&tableau->record, value, NO_SLOT));
}

void tableau_flip_record(prism_tableau *tableau, uint64_t index) {
    tableau->record.entries.items[index] ^= PRISM_RECORD_ONE;
}

uint64_t prism_tableau_record_length(const prism_tableau *tableau) {
    return tableau->record.entries.count;
}

static prism_status check_entries(const prism_tableau *tableau, uint64_t first, uint64_t count) {
    const uint64_t length = prism_tableau_record_length(tableau);
    if (first > length || count > length - first) {
        return FAIL(
            PRISM_ERROR_ARGUMENT, "%llu entries from %llu are out of range for a record of %llu",
            (unsigned long long)count, (unsigned long long)first, (unsigned long long)length);
    }
    return PRISM_OK;
}

prism_status prism_tableau_read_record(prism_tableau *tableau, uint64_t first, uint64_t count,
                                       uint8_t *entries) {
    REQUIRE_TABLEAU(tableau);
    TRY(check_entries(tableau, first, count));
    if (count == 0) {
        return PRISM_OK;
    }
    REQUIRE_POINTER(entries);
    if (first + count > tableau->record.settled) {
        TRY(prism_tableau_synchronize(tableau));
    }
    memcpy(entries, tableau->record.entries.items + first, count);
    return PRISM_OK;
}

prism_status prism_tableau_apply_if(prism_tableau *tableau, uint64_t index, prism_pauli pauli,
                                    uint32_t qubit) {
    REQUIRE_TABLEAU(tableau);
    TRY(check_entries(tableau, index, 1));
    TRY(check_pauli(pauli, PRISM_PAULI_I));
    TRY(check_qubits(tableau, &qubit, 1));
    const measurement_record *record = &tableau->record;
    if (record->entries.items[index] & PRISM_RECORD_ONE) {
        clifford_code *pending = &tableau->queue.pending[qubit];
        *pending = tableau->tables->then[clifford_of_pauli(pauli)][*pending];
    }
    const uint32_t slot =
        index < record->settled ? NO_SLOT : record->slots.items[index - record->settled];
    if (slot == NO_SLOT || pauli == PRISM_PAULI_I) {
        return PRISM_OK;
    }
    return tableau_conclude(tableau, queue_feedback(tableau, slot, pauli, qubit));
}

/* ---- Measurements ---- */

/* Every measurement uses up a coin, so that later ones do not depend on which were random. */
static bool next_coin(coin_stream *coins, const uint8_t *forced) {
    const uint32_t place = coins->drawn % 128;
    if (place == 0) {
        coins->block = philox(coins->key, coins->drawn / 128, 0);
    }
    coins->drawn++;
    return forced ? *forced : !coins->all_zero && bit_at(coins->block.word[place / 32], place % 32);
}

static prism_status measure_terms(prism_tableau *tableau, const prism_pauli_term *terms,
                                  size_t count, const uint8_t *forced, bool recorded) {
    TRY(queue_measurement(tableau, terms, count, next_coin(&tableau->coins, forced)));
    return recorded ? append_entry(&tableau->record, 0, tableau->queue.next_slot - 1) : PRISM_OK;
}

static prism_status measure_qubits(prism_tableau *tableau, prism_pauli basis,
                                   const uint32_t *qubits, size_t count, const uint8_t *forced,
                                   bool recorded, bool reset) {
    REQUIRE_TABLEAU(tableau);
    TRY(check_pauli(basis, PRISM_PAULI_X));
    TRY(check_qubits(tableau, qubits, count));
    TRY(check_forced(forced, count));
    const prism_pauli flip = basis == PRISM_PAULI_Z ? PRISM_PAULI_X : PRISM_PAULI_Z;
    prism_status status = PRISM_OK;
    for (size_t i = 0; i < count && status == PRISM_OK; i++) {
        const prism_pauli_term term = {qubits[i], basis};
        status = measure_terms(tableau, &term, 1, forced ? forced + i : NULL, recorded);
        if (reset && status == PRISM_OK) {
            status = queue_feedback(tableau, tableau->queue.next_slot - 1, flip, qubits[i]);
        }
    }
    return tableau_conclude(tableau, status);
}

prism_status prism_tableau_measure(prism_tableau *tableau, prism_pauli basis,
                                   const uint32_t *qubits, size_t count, const uint8_t *forced) {
    return measure_qubits(tableau, basis, qubits, count, forced, true, false);
}

prism_status prism_tableau_reset(prism_tableau *tableau, prism_pauli basis, const uint32_t *qubits,
                                 size_t count, const uint8_t *forced) {
    return measure_qubits(tableau, basis, qubits, count, forced, false, true);
}

prism_status prism_tableau_measure_reset(prism_tableau *tableau, prism_pauli basis,
                                         const uint32_t *qubits, size_t count,
                                         const uint8_t *forced) {
    return measure_qubits(tableau, basis, qubits, count, forced, true, true);
}

prism_status prism_tableau_measure_product(prism_tableau *tableau, const prism_pauli_term *terms,
                                           size_t count, const uint8_t *forced) {
    REQUIRE_TABLEAU(tableau);
    TRY(check_product(tableau, terms, count));
    TRY(check_forced(forced, 1));
    return tableau_conclude(tableau, measure_terms(tableau, terms, count, forced, true));
}

prism_status prism_tableau_expectation(prism_tableau *tableau, const prism_pauli_term *terms,
                                       size_t count, int *expectation) {
    REQUIRE_TABLEAU(tableau);
    REQUIRE_POINTER(expectation);
    TRY(check_product(tableau, terms, count));
    uint8_t outcome = 0;
    TRY(tableau_conclude(tableau, queue_peek(tableau, terms, count, &outcome)));
    *expectation = outcome == OUTCOME_RANDOM ? 0 : 1 - 2 * outcome;
    return PRISM_OK;
}
