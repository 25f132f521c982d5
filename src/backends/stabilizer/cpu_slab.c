#include "backends/stabilizer/cpu_slab.h"

#include "support/vector.h"

enum { VECTORS = SLAB_WORDS / VECTOR_WORDS };

typedef word_vector row_bits;
typedef int32_t mask_lanes __attribute__((vector_size(8 * VECTOR_WORDS)));

SHARED_INLINE row_bits masked(row_bits bits, int32_t mask) {
    return (row_bits)((mask_lanes)bits & mask);
}

#include "kernels/tableau_words.h"

#define INLINE static inline __attribute__((always_inline))
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `v` is a name that the loop declares */
#define EACH_VECTOR(v) _Pragma("GCC unroll 4") for (int v = 0; (v) < VECTORS; (v)++)

/* A column's words in a slab, by half. */
typedef struct slab_column {
    row_bits halves[2][VECTORS];
} slab_column;

INLINE slab_column *slab_columns(const tableau_view *view, uint32_t slab) {
    return (slab_column *)column_word(view, 0, 0, slab * SLAB_WORDS);
}

INLINE qubit_bits load_bits(const slab_column *qubit, int v) {
    return (qubit_bits){{qubit[0].halves[0][v], qubit[0].halves[1][v]},
                        {qubit[1].halves[0][v], qubit[1].halves[1][v]}};
}

INLINE void store_bits(slab_column *qubit, int v, qubit_bits bits) {
    for (int half = 0; half < 2; half++) {
        qubit[0].halves[half][v] = bits.x[half];
        qubit[1].halves[half][v] = bits.z[half];
    }
}

/* ---- Gates ---- */

#define EXCHANGE(type, a, b)                                                                       \
    do {                                                                                           \
        const type held = (a);                                                                     \
        (a) = (b);                                                                                 \
        (b) = held;                                                                                \
    } while (0)

/* These two give the parities that the columns' phases need. */
INLINE uint32_t clifford_on_slab(const clifford_action *action, slab_column *qubit,
                                 row_counters rows[VECTORS][2]) {
    const clifford_action own = *action;
    row_bits crossing = {0};
    EACH_VECTOR (v) {
        qubit_bits bits = load_bits(qubit, v);
        crossing ^= clifford_on_bits(&own, &bits, rows[v]);
        store_bits(qubit, v, bits);
    }
    return vector_parity(crossing);
}

INLINE void cx_on_slab(slab_column *control, slab_column *target, uint32_t parities[2]) {
    row_bits crossings[2] = {{0}, {0}};
    EACH_VECTOR (v) {
        qubit_bits first = load_bits(control, v);
        qubit_bits second = load_bits(target, v);
        cx_on_bits(&first, &second, crossings);
        for (int half = 0; half < 2; half++) {
            control[1].halves[half][v] = first.z[half];
            target[0].halves[half][v] = second.x[half];
        }
    }
    if (vector_any(crossings[0] | crossings[1])) {
        parities[0] = vector_parity(crossings[0]);
        parities[1] = vector_parity(crossings[1]);
    }
}

INLINE void prefetch_qubit(const slab_column *qubit) {
    for (size_t line = 0; line < 2 * sizeof *qubit; line += 64) {
        __builtin_prefetch((const char *)qubit + line, 1);
    }
}

/* A dense tableau answers with the first word. */
INLINE bool is_empty(const slab_column *qubit) {
    if (qubit->halves[0][0][0]) {
        return false;
    }
    row_bits any = {0};
    EACH_VECTOR (v) {
        const qubit_bits bits = load_bits(qubit, v);
        any |= bits.x[0] | bits.x[1] | bits.z[0] | bits.z[1];
    }
    return !vector_any(any);
}

/* One slab's part of the tableau, by qubit. */
typedef struct slab_parts {
    slab_column *columns;
    qubit_phases *phases;
    bool *empty;
    bool is_first;
    bool finds_empty; /* with few slabs, too few qubits are empty to be worth looking for */
} slab_parts;

INLINE void run_cx(slab_parts slab, size_t a, size_t b) {
    uint32_t parities[2] = {0, 0};
    if (!(slab.empty[a] & slab.empty[b])) {
        cx_on_slab(slab.columns + 2 * a, slab.columns + 2 * b, parities);
        slab.empty[a] = slab.finds_empty && is_empty(slab.columns + 2 * a);
        slab.empty[b] = slab.finds_empty && is_empty(slab.columns + 2 * b);
    }
    cx_on_phases(slab.phases + a, slab.phases + b, parities[0], parities[1]);
}

INLINE void run_gate(slab_parts slab, const clifford_actions *actions, tableau_gate gate,
                     row_counters rows[VECTORS][2]) {
#pragma GCC unroll 2
    for (uint32_t which = 0; which < 2; which++) {
        const size_t qubit = gate_index(gate, which);
        const clifford_action *action = &actions->by_code[gate_code(gate, which)];
        if (gate_code(gate, which) != CLIFFORD_IDENTITY) {
            const uint32_t crossing =
                slab.empty[qubit] ? 0 : clifford_on_slab(action, slab.columns + 2 * qubit, rows);
            slab.phases[qubit] =
                clifford_on_phases(action, slab.phases[qubit], crossing, slab.is_first);
        }
    }
    const size_t a = gate_index(gate, 0);
    const size_t b = gate_index(gate, 1);
    if (gate_kind(gate) & KIND_CX) {
        run_cx(slab, a, b);
    }
    if (gate_kind(gate) & KIND_SWAP) {
        if (!(slab.empty[a] & slab.empty[b])) {
            EXCHANGE(slab_column, slab.columns[2 * a], slab.columns[2 * b]);
            EXCHANGE(slab_column, slab.columns[2 * a + 1], slab.columns[2 * b + 1]);
            EXCHANGE(bool, slab.empty[a], slab.empty[b]);
        }
        EXCHANGE(qubit_phases, slab.phases[a], slab.phases[b]);
    }
}

static void run_gates(const tableau_view *shared_view, uint32_t slab,
                      const clifford_actions *actions, const tableau_gate *gates, size_t count) {
    enum { AHEAD = 6, QUBITS_IN_SECOND_CACHE = 2048 };
    const tableau_view view = *shared_view;
    const slab_parts parts = {slab_columns(&view, slab),
                              (qubit_phases *)column_phase_share(&view, 0, slab),
                              empty_in_slab(&view, slab), slab == 0, view.chunks > 2};
    const size_t prefetched =
        view.qubits > QUBITS_IN_SECOND_CACHE && count > AHEAD ? count - AHEAD : 0;
    row_counters rows[VECTORS][2];
    memset(rows, 0, sizeof rows);

    for (size_t g = 0; g < count; g++) {
        if (g < prefetched && gate_is_pair(gates[g + AHEAD])) {
            const size_t a = gate_index(gates[g + AHEAD], 0);
            const size_t b = gate_index(gates[g + AHEAD], 1);
            if (!(parts.empty[a] & parts.empty[b])) {
                prefetch_qubit(parts.columns + 2 * a);
                prefetch_qubit(parts.columns + 2 * b);
            }
        }
        if (gate_is_plain_cx(gates[g])) {
            run_cx(parts, gate_index(gates[g], 0), gate_index(gates[g], 1));
        } else if (!gate_is_skipped(&view, gates[g])) {
            run_gate(parts, actions, gates[g], rows);
        }
    }

    for (uint32_t half = 0; half < 2; half++) {
        row_bits *low = (row_bits *)row_phase_word(&view, 0, half, slab * SLAB_WORDS);
        row_bits *high = (row_bits *)row_phase_word(&view, 1, half, slab * SLAB_WORDS);
        EACH_VECTOR (v) {
            counters_add(&rows[v][half], low[v], high[v]);
            low[v] = rows[v][half].low;
            high[v] = rows[v][half].high;
        }
    }
}

/* ---- Measurements ---- */

/* The slab's part of a measurement's column. Returns its share of the phase. */
INLINE uint32_t slab_product(const tableau_view *view, uint32_t slab,
                             const measurement_batch *batch, uint32_t number,
                             slab_column *product) {
    const tableau_measurement *measurement = &batch->measurements[number];
    const slab_column *columns = slab_columns(view, slab);
    const uint8_t *phases = column_phase_share(view, 0, slab);
    uint32_t phase = slab == 0 ? measurement->phase : 0;
    row_bits crossing = {0};
    slab_column sum = {{{{0}}}};
    for (uint32_t i = 0; i < measurement->column_count; i++) {
        const uint32_t column = batch->columns[measurement->first_column + i];
        phase += phases[column];
        if (empty_in_slab(view, slab)[column / 2]) {
            continue;
        }
        EACH_VECTOR (v) {
            crossing ^= sum.halves[DESTABILIZERS][v] & columns[column].halves[STABILIZERS][v];
            sum.halves[DESTABILIZERS][v] ^= columns[column].halves[DESTABILIZERS][v];
            sum.halves[STABILIZERS][v] ^= columns[column].halves[STABILIZERS][v];
        }
    }
    *product = sum;
    return measurement->column_count > 1 ? phase + 2 * vector_parity(crossing) : phase;
}

static void evaluate(const tableau_view *view, uint32_t slab, const measurement_batch *batch,
                     uint32_t first, uint32_t end, uint8_t *sums) {
    for (uint32_t number = first; number < end; number++, sums++) {
        if (*sums & SUM_IS_RANDOM) {
            continue;
        }
        slab_column product;
        const uint32_t phase = slab_product(view, slab, batch, number, &product);
        row_bits anticommuting = {0};
        EACH_VECTOR (v) {
            anticommuting |= product.halves[STABILIZERS][v];
        }
        *sums = vector_any(anticommuting) ? SUM_IS_RANDOM : (uint8_t)((*sums + phase) % 4);
    }
}

static void load(const panel_arguments *panel, uint32_t slab) {
    for (uint32_t k = 0; k < panel->count; k++) {
        const uint32_t spare = spare_column(panel, k);
        *column_phase_share(&panel->view, spare, slab) =
            (uint8_t)slab_product(&panel->view, slab, &panel->batch, panel->members[k],
                                  slab_columns(&panel->view, slab) + spare);
    }
}

/* All 16 XORs of the masks of every four measurements. False if no mask has a bit in the slab. */
INLINE bool fill_tables(const panel_arguments *panel, uint32_t slab, slab_column tables[][16]) {
    uint64_t any = 0;
    for (uint32_t nibble = 0; 4 * nibble < panel->count; nibble++) {
        slab_column *table = tables[nibble];
        memset(table, 0, sizeof *table);
        for (uint32_t j = 0; j < 4; j++) {
            uint64_t words[2][SLAB_WORDS];
            for (uint32_t i = 0; i < 2 * SLAB_WORDS; i++) {
                words[i % 2][i / 2] =
                    row_masks_at(panel, i % 2, slab * SLAB_WORDS + i / 2)[4 * nibble + j];
                any |= words[i % 2][i / 2];
            }
            slab_column mask;
            memcpy(&mask, words, sizeof mask);
            for (uint32_t i = 0; i < 1U << j; i++) {
                EACH_VECTOR (v) {
                    for (int half = 0; half < 2; half++) {
                        table[(1U << j) + i].halves[half][v] =
                            table[i].halves[half][v] ^ mask.halves[half][v];
                    }
                }
            }
        }
    }
    return any != 0;
}

/* Changes a column by its set of masks, and gives the change. */
INLINE slab_column sweep_column(slab_column tables[][16], uint64_t set, slab_column *column,
                                uint8_t *phase) {
    slab_column change = {{{{0}}}};
    for (uint32_t nibble = 0; set; nibble++, set >>= 4) {
        EACH_VECTOR (v) {
            for (int half = 0; half < 2; half++) {
                change.halves[half][v] ^= tables[nibble][set % 16].halves[half][v];
            }
        }
    }
    row_bits crossing = {0};
    EACH_VECTOR (v) {
        crossing ^= column->halves[DESTABILIZERS][v] & change.halves[STABILIZERS][v];
        for (int half = 0; half < 2; half++) {
            column->halves[half][v] ^= change.halves[half][v];
        }
    }
    *phase ^= (uint8_t)(2 * vector_parity(crossing));
    return change;
}

static void sweep(const panel_arguments *panel, uint32_t slab) {
    slab_column tables[PANEL_NIBBLES][16];
    if (!fill_tables(panel, slab, tables)) {
        return;
    }
    slab_column *columns = slab_columns(&panel->view, slab);
    uint8_t *phases = column_phase_share(&panel->view, 0, slab);
    const uint64_t *sets = panel->column_sets;
    bool *empty = empty_in_slab(&panel->view, slab);
    const uint32_t end = spare_column(panel, panel->count);
    slab_column parities = {{{{0}}}};
    for (uint32_t x = 0; x < end; x += 2) {
        empty[x / 2] = empty[x / 2] && !(sets[x] | sets[x + 1]);
        if (sets[x]) {
            const slab_column change = sweep_column(tables, sets[x], &columns[x], &phases[x]);
            EACH_VECTOR (v) {
                for (int half = 0; half < 2; half++) {
                    parities.halves[half][v] ^=
                        columns[x + 1].halves[half][v] & change.halves[half][v];
                }
            }
        }
        if (sets[x + 1]) {
            (void)sweep_column(tables, sets[x + 1], &columns[x + 1], &phases[x + 1]);
        }
    }
    for (uint32_t half = 0; half < 2; half++) {
        row_bits *high = (row_bits *)row_phase_word(&panel->view, 1, half, slab * SLAB_WORDS);
        EACH_VECTOR (v) {
            high[v] ^= parities.halves[half][v];
        }
    }
}

const slab_kernels ISA_KERNEL = {run_gates, evaluate, load, sweep};
