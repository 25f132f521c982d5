#include "backends/statevector/gate_queue.h"

#include "backends/statevector/small_matrix.h"
#include "kernels/bits.h"
#include "support/complex_math.h"
#include "support/error.h"

enum {
    /* Together these keep a queue near 8 MiB, however long the circuit is. */
    FULL_GATES = 1 << 15,
    FULL_ENTRIES = 1 << 18,
    /* A controlled diagonal on more wires than this is cheaper as a controlled matrix. */
    MAX_TABULATED_WIRES = 6
};

/* A matrix gate on its way into the queue. */
typedef struct arrival {
    uint32_t width;
    uint8_t wires[PRISM_MAX_MATRIX_QUBITS];
    prism_controls controls;
    uint64_t pinned;
    prism_complex matrix[MAX_MATRIX_SIZE * MAX_MATRIX_SIZE];
} arrival;

static void forget_latest(gate_queue *queue) {
    memset(queue->latest, -1, sizeof queue->latest);
}

void queue_clear(gate_queue *queue) {
    queue->gates.count = queue->entries.count = queue->masks.count = 0;
    forget_latest(queue);
}

void queue_free(gate_queue *queue) {
    free(queue->gates.items);
    free(queue->entries.items);
    free(queue->masks.items);
}

bool queue_is_full(const gate_queue *queue) {
    /* The scale is kept apart from the matrices that it may balance, so either could overflow. */
    const double scale = fabs(queue->classical.scale.re) + fabs(queue->classical.scale.im);
    return queue->gates.count >= FULL_GATES || queue->entries.count >= FULL_ENTRIES ||
           scale > 0x1p64 || scale < 0x1p-64;
}

static prism_complex *entries_of(const gate_queue *queue, const queued_gate *gate) {
    return queue->entries.items + gate->entries;
}

static uint64_t control_wires(prism_controls controls) {
    return controls.ones | controls.zeros;
}

static void classify(const gate_queue *queue, queued_gate *gate) {
    const uint32_t bits = matrix_active_bits(entries_of(queue, gate), gate->width);
    const uint64_t all = move_bits(low_mask(gate->width), gate->wires);
    gate->active = move_bits(bits, gate->wires) | gate->pinned;
    gate->passive = (all | control_wires(gate->controls)) & ~gate->active;
}

static void note_latest(gate_queue *queue, size_t index) {
    const queued_gate *gate = &queue->gates.items[index];
    for (uint64_t wires = gate->active | gate->passive; wires;) {
        queue->latest[pop_bit(&wires)] = (int32_t)index;
    }
}

/* Gate `index` if it is a matrix on exactly `width` wires with no controls, or else NULL. */
static queued_gate *plain_gate(const gate_queue *queue, int32_t index, uint32_t width) {
    queued_gate *gate = index < 0 ? NULL : &queue->gates.items[index];
    const bool plain =
        gate && gate->form == GATE_MATRIX && gate->width == width && !control_wires(gate->controls);
    return plain ? gate : NULL;
}

typedef enum merge_side { MERGE_BEFORE, MERGE_AFTER } merge_side;

/* Multiplies a plain gate by a matrix on all of its wires, or on just `first_wire`. */
static void merge(const gate_queue *queue, queued_gate *gate, const prism_complex *matrix,
                  uint32_t width, uint8_t first_wire, merge_side side) {
    prism_complex aligned[16];
    if (width < gate->width) {
        matrix_widen(matrix, gate->wires[1] == first_wire, 3, aligned);
        matrix = aligned;
    } else if (first_wire != gate->wires[0]) {
        memcpy(aligned, matrix, sizeof aligned);
        matrix_exchange_bits(aligned);
        matrix = aligned;
    }
    prism_complex *own = entries_of(queue, gate);
    matrix_multiply(side == MERGE_AFTER ? matrix : own, side == MERGE_AFTER ? own : matrix,
                    gate->width, own);
}

static void absorb(const gate_queue *queue, queued_gate *pair, queued_gate *single,
                   merge_side side) {
    merge(queue, pair, entries_of(queue, single), 1, single->wires[0], side);
    pair->pinned |= single->pinned;
    classify(queue, pair);
    single->form = GATE_MERGED;
}

/* The gate that a plain arrival on one wire can join without making any wire active. */
static queued_gate *host_for_single(const gate_queue *queue, const arrival *gate) {
    const int32_t latest = queue->latest[gate->wires[0]];
    queued_gate *single = plain_gate(queue, latest, 1);
    return single || matrix_active_bits(gate->matrix, 1) ? single : plain_gate(queue, latest, 2);
}

/* The last gate on the same pair, after it has absorbed the one-wire gates since. */
static queued_gate *host_for_pair(gate_queue *queue, const arrival *gate) {
    queued_gate *singles[2];
    int32_t before[2];
    for (int j = 0; j < 2; j++) {
        singles[j] = plain_gate(queue, queue->latest[gate->wires[j]], 1);
        before[j] = singles[j] ? singles[j]->earlier : queue->latest[gate->wires[j]];
    }
    queued_gate *pair = before[0] == before[1] ? plain_gate(queue, before[0], 2) : NULL;
    for (int j = 0; pair && j < 2; j++) {
        if (singles[j]) {
            absorb(queue, pair, singles[j], MERGE_AFTER);
        }
        queue->latest[gate->wires[j]] = before[0];
    }
    return pair;
}

/* Room for the gate and its entries has been reserved. */
static void append_matrix(gate_queue *queue, const arrival *gate) {
    if (gate->width <= 2 && !control_wires(gate->controls)) {
        queued_gate *host =
            gate->width == 1 ? host_for_single(queue, gate) : host_for_pair(queue, gate);
        if (host) {
            merge(queue, host, gate->matrix, gate->width, gate->wires[0], MERGE_AFTER);
            classify(queue, host);
            return;
        }
    }
    queued_gate *added = &queue->gates.items[queue->gates.count];
    *added = (queued_gate){.pinned = gate->pinned,
                           .controls = gate->controls,
                           .entries = (uint32_t)queue->entries.count,
                           .earlier = queue->latest[gate->wires[0]],
                           .form = GATE_MATRIX,
                           .width = (uint8_t)gate->width};
    memcpy(added->wires, gate->wires, sizeof added->wires);
    const size_t entries = bit_mask(2 * gate->width);
    memcpy(entries_of(queue, added), gate->matrix, entries * sizeof *gate->matrix);
    queue->entries.count += entries;
    classify(queue, added);
    note_latest(queue, queue->gates.count++);
}

/* Removes the wires that are known and only read. False if a control rules the gate out. */
static bool resolve_known_wires(const classical_part *classical, arrival *gate) {
    const uint64_t failing =
        (gate->controls.ones & ~classical->values) | (gate->controls.zeros & classical->values);
    if (failing & classical->known) {
        return false;
    }
    gate->controls.ones &= ~classical->known;
    gate->controls.zeros &= ~classical->known;
    for (uint32_t j = gate->width; j-- > 0;) {
        const uint8_t wire = gate->wires[j];
        if (bit_at(classical->known, wire) &&
            !bit_at(matrix_active_bits(gate->matrix, gate->width), j)) {
            matrix_fix_bit(gate->matrix, gate->width--, j, bit_at(classical->values, wire));
            memmove(gate->wires + j, gate->wires + j + 1, gate->width - j);
            j = gate->width; /* what is left may only read a wire that the whole could change */
        }
    }
    return true;
}

/* Runs the gate on the classical bits, if it takes them from one basis state to another. */
static bool run_classically(classical_part *classical, const arrival *gate) {
    const uint64_t wires = move_bits(low_mask(gate->width), gate->wires);
    if (control_wires(gate->controls) || !is_subset(wires, classical->known)) {
        return false;
    }
    const uint32_t size = 1U << gate->width;
    const prism_complex *column =
        gate->matrix + pick_bits(classical->values, gate->wires, gate->width);
    uint64_t rows = 0;
    for (uint32_t row = 0; row < size; row++) {
        rows |= complex_is(column[(size_t)row * size], 0) ? 0 : bit_mask(row);
    }
    if (count_bits(rows) != 1) {
        return false;
    }
    const uint32_t row = lowest_bit(rows);
    classical->values = (classical->values & ~wires) | move_bits(row, gate->wires);
    classical->scale = complex_product(classical->scale, column[(size_t)row * size]);
    return true;
}

/* The planner starts every wire that wakes at 0, so those known to be 1 get an X first. */
static void wake_wires(gate_queue *queue, arrival *gate) {
    classical_part *classical = &queue->classical;
    const uint64_t waking = move_bits(low_mask(gate->width), gate->wires) & classical->known;
    gate->pinned |= waking & ~classical->values;
    for (uint64_t ones = waking & classical->values; ones;) {
        const uint32_t wire = pop_bit(&ones);
        const arrival flip = {.width = 1,
                              .wires = {(uint8_t)wire},
                              .pinned = bit_mask(wire),
                              .matrix = {{0, 0}, {1, 0}, {1, 0}, {0, 0}}};
        append_matrix(queue, &flip);
    }
    classical->known &= ~waking;
    classical->values &= ~waking;
}

/* Makes one of the controls the matrix's highest wire. The matrix has one wire or none. */
static void control_to_wire(arrival *gate) {
    const uint32_t wire = lowest_bit(control_wires(gate->controls));
    const uint32_t value = bit_at(gate->controls.ones, wire);
    prism_complex wide[16] = {{1, 0}, {0, 0}, {0, 0}, {1, 0}};
    if (gate->width == 0) {
        wide[value ? 3 : 0] = gate->matrix[0];
    } else {
        matrix_widen(gate->matrix, 0, 1U << value, wide);
    }
    memcpy(gate->matrix, wide, sizeof wide);
    gate->wires[gate->width++] = (uint8_t)wire;
    gate->controls.ones &= ~bit_mask(wire);
    gate->controls.zeros &= ~bit_mask(wire);
}

static prism_status tabulate_controlled_diagonal(gate_queue *queue, const arrival *gate) {
    uint64_t masks[MAX_TABULATED_WIRES];
    uint32_t width = 0;
    for (; width < gate->width; width++) {
        masks[width] = bit_mask(gate->wires[width]);
    }
    uint32_t fired = 0;
    for (uint64_t controls = control_wires(gate->controls); controls; width++) {
        masks[width] = bit_mask(pop_bit(&controls));
        fired |= masks[width] & gate->controls.ones ? 1U << width : 0;
    }
    const uint32_t size = 1U << gate->width;
    prism_complex entries[1 << MAX_TABULATED_WIRES];
    for (uint32_t i = 0; i < 1U << width; i++) {
        const bool fires = (i & ~(size - 1)) == fired;
        entries[i] = fires ? gate->matrix[(size_t)(i % size) * (size + 1)] : (prism_complex){1, 0};
    }
    return queue_table(queue, masks, width, entries);
}

prism_status queue_matrix(gate_queue *queue, const uint8_t *wires, uint32_t width,
                          const prism_complex *matrix, prism_controls controls) {
    TRY(ARRAY_RESERVE(&queue->gates, 1 + PRISM_MAX_MATRIX_QUBITS));
    TRY(ARRAY_RESERVE(&queue->entries,
                      MAX_MATRIX_SIZE * MAX_MATRIX_SIZE + 4 * PRISM_MAX_MATRIX_QUBITS));
    arrival gate; /* left uninitialised, since most of its 4 KiB is rarely used */
    gate.width = width;
    gate.controls = controls;
    gate.pinned = 0;
    memset(gate.wires, 0, sizeof gate.wires);
    memcpy(gate.wires, wires, width);
    memcpy(gate.matrix, matrix, bit_mask(2 * width) * sizeof *matrix);

    if (!resolve_known_wires(&queue->classical, &gate) ||
        run_classically(&queue->classical, &gate)) {
        return PRISM_OK;
    }
    if (gate.width == 0 && !control_wires(gate.controls)) {
        queue->classical.scale = gate.matrix[0]; /* zero, or it would have run classically */
        return PRISM_OK;
    }
    wake_wires(queue, &gate);

    const uint32_t span = gate.width + count_bits(control_wires(gate.controls));
    while (gate.width < (span <= 2 ? span : 1)) {
        control_to_wire(&gate);
    }
    if (control_wires(gate.controls) && !matrix_active_bits(gate.matrix, gate.width)) {
        if (span <= MAX_TABULATED_WIRES) {
            return tabulate_controlled_diagonal(queue, &gate);
        }
        gate.pinned |= bit_mask(gate.wires[0]);
    }
    append_matrix(queue, &gate);
    return PRISM_OK;
}

/* Appends a table whose masks lose their known wires, and vanish if they have no other. */
prism_status queue_table(gate_queue *queue, const uint64_t *masks, uint32_t width,
                         const prism_complex *entries) {
    TRY(ARRAY_RESERVE(&queue->gates, 1));
    TRY(ARRAY_RESERVE(&queue->masks, width));
    TRY(ARRAY_RESERVE(&queue->entries, bit_mask(width)));
    classical_part *classical = &queue->classical;
    queued_gate gate = {.entries = (uint32_t)queue->entries.count,
                        .masks = (uint32_t)queue->masks.count,
                        .form = GATE_TABLE};
    uint64_t kept = 0;
    for (uint32_t j = 0; j < width; j++) {
        const uint64_t mask = masks[j] & ~classical->known;
        if (mask) {
            kept |= bit_mask(j);
            gate.passive |= mask;
            queue->masks.items[gate.masks + gate.width++] = mask;
        }
    }
    const uint32_t flipped = pick_parities(classical->values, masks, width);
    if (!kept) {
        classical->scale = complex_product(classical->scale, entries[flipped]);
        return PRISM_OK;
    }
    uint64_t index = 0;
    do {
        queue->entries.items[queue->entries.count++] = entries[index ^ flipped];
        index = next_subset(index, kept);
    } while (index);
    queue->masks.count += gate.width;
    queue->gates.items[queue->gates.count] = gate;
    note_latest(queue, queue->gates.count++);
    return PRISM_OK;
}

/* A gate on one wire joins a neighbour on two unless that would make the wire active there. */
static bool joins_freely(const queued_gate *single, const queued_gate *pair) {
    return single && pair && is_subset(single->active, pair->active);
}

static void absorb_singles(gate_queue *queue) {
    forget_latest(queue);
    for (size_t i = 0; i < queue->gates.count; i++) {
        queued_gate *single = plain_gate(queue, (int32_t)i, 1);
        queued_gate *pair = plain_gate(queue, (int32_t)i, 2);
        for (int j = 0; pair && j < 2; j++) {
            queued_gate *before = plain_gate(queue, queue->latest[pair->wires[j]], 1);
            if (joins_freely(before, pair)) {
                absorb(queue, pair, before, MERGE_BEFORE);
            }
        }
        queued_gate *before = single ? plain_gate(queue, queue->latest[single->wires[0]], 2) : NULL;
        if (joins_freely(single, before)) {
            absorb(queue, before, single, MERGE_AFTER);
        }
        if (queue->gates.items[i].form != GATE_MERGED) {
            note_latest(queue, i);
        }
    }
}

prism_status queue_close(gate_queue *queue) {
    absorb_singles(queue);
    if (!complex_is(queue->classical.scale, 1)) {
        /* On no wire, so the first block of gates takes it in at no cost. */
        const queued_gate scale = {.entries = (uint32_t)queue->entries.count, .form = GATE_TABLE};
        TRY(ARRAY_PUSH(&queue->entries, queue->classical.scale));
        TRY(ARRAY_PUSH(&queue->gates, scale));
        queue->classical.scale = (prism_complex){1, 0};
    }
    return PRISM_OK;
}

diagonal_term queue_diagonal(const gate_queue *queue, const queued_gate *gate) {
    const bool table = gate->form == GATE_TABLE;
    diagonal_term term = {.entries = entries_of(queue, gate),
                          .width = gate->width,
                          .stride = table ? 1 : (1U << gate->width) + 1};
    for (uint32_t j = 0; j < gate->width; j++) {
        term.masks[j] = table ? queue->masks.items[gate->masks + j] : bit_mask(gate->wires[j]);
    }
    return term;
}
