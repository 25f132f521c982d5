#include "backends/stabilizer/cpu_slab.h"

enum { VECTOR_WORDS = 1 << LANE_BITS, VECTORS = SLAB_WORDS / VECTOR_WORDS };

typedef uint64_t row_bits __attribute__((vector_size(8 * VECTOR_WORDS), may_alias));
#include "kernels/tableau_words.h"

#define INLINE static inline __attribute__((always_inline))
#define EACH_VECTOR(v) _Pragma("GCC unroll 4") for (int v = 0; (v) < VECTORS; (v)++)

/* A column's words in a slab, by half. */
typedef struct slab_column {
    row_bits halves[2][VECTORS];
} slab_column;

INLINE slab_column *slab_columns(const tableau_view *view, uint32_t slab) {
    return (slab_column *)column_word(view, 0, 0, slab * SLAB_WORDS);
}

typedef uint64_t word_pair __attribute__((vector_size(16)));

/* Folding by halves, which compilers do not find in a loop over the words. */
INLINE uint32_t vector_parity(row_bits bits) {
    word_pair pairs[VECTOR_WORDS / 2];
    memcpy(pairs, &bits, sizeof pairs);
    word_pair sum = pairs[0];
    for (int i = 1; i < VECTOR_WORDS / 2; i++) {
        sum ^= pairs[i];
    }
    return parity(sum[0] ^ sum[1]);
}

INLINE bool vector_any(row_bits bits) {
    uint64_t any = 0;
    for (int i = 0; i < VECTOR_WORDS; i++) {
        any |= bits[i];
    }
    return any != 0;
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

INLINE void run_clifford(const clifford_action *action, slab_column *qubit, qubit_phases *phases,
                         row_counters rows[VECTORS][2], bool first_slab) {
    const clifford_action own = *action;
    row_bits crossing = {0};
    EACH_VECTOR(v) {
        qubit_bits bits = load_bits(qubit, v);
        crossing ^= clifford_on_bits(&own, &bits, rows[v]);
        store_bits(qubit, v, bits);
    }
    *phases = clifford_on_phases(&own, *phases, vector_parity(crossing), first_slab);
}

INLINE void run_cx(slab_column *control, slab_column *target, qubit_phases *control_phases,
                   qubit_phases *target_phases) {
    row_bits crossings[2] = {{0}, {0}};
    EACH_VECTOR(v) {
        qubit_bits first = load_bits(control, v);
        qubit_bits second = load_bits(target, v);
        cx_on_bits(&first, &second, crossings);
        for (int half = 0; half < 2; half++) {
            control[1].halves[half][v] = first.z[half];
            target[0].halves[half][v] = second.x[half];
        }
    }
    cx_on_phases(control_phases, target_phases, vector_parity(crossings[0]),
                 vector_parity(crossings[1]));
}

INLINE void prefetch_qubit(const slab_column *qubit) {
    for (size_t line = 0; line < 2 * sizeof *qubit; line += 64) {
        __builtin_prefetch((const char *)qubit + line, 1);
    }
}

static void run_gates(const tableau_view *shared_view, uint32_t slab,
                      const clifford_actions *actions, const tableau_gate *gates, size_t count) {
    enum { AHEAD = 6, QUBITS_IN_FIRST_CACHE = 128 };
    const tableau_view view = *shared_view;
    slab_column *columns = slab_columns(&view, slab);
    qubit_phases *phases = (qubit_phases *)column_phase_share(&view, 0, slab);
    const size_t prefetched =
        view.qubits > QUBITS_IN_FIRST_CACHE && count > AHEAD ? count - AHEAD : 0;
    row_counters rows[VECTORS][2];
    memset(rows, 0, sizeof rows);

    for (size_t g = 0; g < count; g++) {
        if (g < prefetched && gate_kind(gates[g + AHEAD]) != KIND_FEEDBACK) {
            prefetch_qubit(columns + (size_t)2 * gate_index(gates[g + AHEAD], 0));
            prefetch_qubit(columns + (size_t)2 * gate_index(gates[g + AHEAD], 1));
        }
        const tableau_gate gate = gates[g];
        if (gate_is_skipped(&view, gate)) {
            continue;
        }
        const size_t a = gate_index(gate, 0);
        const size_t b = gate_index(gate, 1);
        if (gate_code(gate, 0) != CLIFFORD_IDENTITY) {
            run_clifford(&actions->by_code[gate_code(gate, 0)], columns + 2 * a, phases + a, rows,
                         slab == 0);
        }
        if (gate_code(gate, 1) != CLIFFORD_IDENTITY) {
            run_clifford(&actions->by_code[gate_code(gate, 1)], columns + 2 * b, phases + b, rows,
                         slab == 0);
        }
        if (gate_kind(gate) & KIND_CX) {
            run_cx(columns + 2 * a, columns + 2 * b, phases + a, phases + b);
        }
        if (gate_kind(gate) & KIND_SWAP) {
            EACH_VECTOR(v) {
                const qubit_bits first = load_bits(columns + 2 * a, v);
                store_bits(columns + 2 * a, v, load_bits(columns + 2 * b, v));
                store_bits(columns + 2 * b, v, first);
            }
            const qubit_phases first = phases[a];
            phases[a] = phases[b];
            phases[b] = first;
        }
    }

    for (uint32_t half = 0; half < 2; half++) {
        row_bits *low = (row_bits *)row_phase_word(&view, 0, half, slab * SLAB_WORDS);
        row_bits *high = (row_bits *)row_phase_word(&view, 1, half, slab * SLAB_WORDS);
        EACH_VECTOR(v) {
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
        EACH_VECTOR(v) {
            crossing ^= sum.halves[DESTABILIZERS][v] & columns[column].halves[STABILIZERS][v];
            sum.halves[DESTABILIZERS][v] ^= columns[column].halves[DESTABILIZERS][v];
            sum.halves[STABILIZERS][v] ^= columns[column].halves[STABILIZERS][v];
        }
        phase += phases[column];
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
        EACH_VECTOR(v) {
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
                EACH_VECTOR(v) {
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
        EACH_VECTOR(v) {
            for (int half = 0; half < 2; half++) {
                change.halves[half][v] ^= tables[nibble][set % 16].halves[half][v];
            }
        }
    }
    row_bits crossing = {0};
    EACH_VECTOR(v) {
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
    const uint32_t end = spare_column(panel, panel->count);
    slab_column parities = {{{{0}}}};
    for (uint32_t x = 0; x < end; x += 2) {
        if (sets[x]) {
            const slab_column change = sweep_column(tables, sets[x], &columns[x], &phases[x]);
            EACH_VECTOR(v) {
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
        EACH_VECTOR(v) {
            high[v] ^= parities.halves[half][v];
        }
    }
}

const slab_kernels ISA_KERNEL = {run_gates, evaluate, load, sweep};
