/* The tableau's kernels for gates and row products. */

#include "kernels/tableau_launch.h"
#include "kernels/warp.cuh"

typedef uint64_t row_bits;

SHARED_INLINE row_bits masked(row_bits bits, int32_t mask) {
    return (uint32_t)(bits & (uint32_t)mask) | (bits >> 32 & (uint32_t)mask) << 32;
}

#include "kernels/tableau_words.h"

KERNEL(tableau_identity, tableau_view, TABLEAU_THREADS, 1) {
    if (grid_thread(TABLEAU_THREADS) < arguments.qubits) {
        set_identity_columns(&arguments, (uint32_t)grid_thread(TABLEAU_THREADS));
    }
}

/* A lane's word of a qubit's columns, with the warp's share of their phases. */
typedef struct lane_qubit {
    qubit_bits bits;
    qubit_phases phases;
} lane_qubit;

/* The lane's word of the qubit's part 0 to 3. A GPU's columns are contiguous. */
SHARED_INLINE uint64_t *lane_word(const tableau_view *view, uint32_t qubit, uint32_t part,
                                  uint32_t word) {
    return view->bits + (uint64_t)(4 * qubit + part) * view->words + word;
}

SHARED_INLINE qubit_phases *warp_phases(const tableau_view *view, uint32_t qubit, uint32_t word) {
    return (qubit_phases *)view->column_phases + (uint64_t)qubit * view->chunks +
           word / GPU_CHUNK_WORDS;
}

SHARED_INLINE lane_qubit load_lane_qubit(const tableau_view *view, uint32_t qubit, uint32_t word) {
    lane_qubit loaded;
    for (uint32_t half = 0; half < 2; half++) {
        loaded.bits.x[half] = *lane_word(view, qubit, half, word);
        loaded.bits.z[half] = *lane_word(view, qubit, 2 + half, word);
    }
    loaded.phases = *warp_phases(view, qubit, word);
    return loaded;
}

/* Bit p is set if part p is not zero. */
SHARED_INLINE uint32_t parts_in_use(const qubit_bits *bits) {
    return (bits->x[0] != 0) | (bits->x[1] != 0) << 1 | (bits->z[0] != 0) << 2 |
           (bits->z[1] != 0) << 3;
}

/* Zeros are not written over zeros, which spares a sparse tableau most of its writes. */
SHARED_INLINE void store_lane_qubit(const tableau_view *view, uint32_t qubit, uint32_t word,
                                    uint32_t parts_before, const lane_qubit *value) {
    const uint32_t parts = parts_before | parts_in_use(&value->bits);
    for (uint32_t part = 0; part < 4; part++) {
        if (bit_at(parts, part)) {
            *lane_word(view, qubit, part, word) =
                part < 2 ? value->bits.x[part] : value->bits.z[part - 2];
        }
    }
    if (word % GPU_CHUNK_WORDS == 0) {
        *warp_phases(view, qubit, word) = value->phases;
    }
}

SHARED_INLINE void warp_clifford(const layer_arguments *layers, uint32_t code, uint32_t word,
                                 lane_qubit *qubit, row_counters rows[2]) {
    if (code != CLIFFORD_IDENTITY) {
        const clifford_action *action = &layers->actions.by_code[code];
        const uint32_t crossing = warp_parity(clifford_on_bits(action, &qubit->bits, rows));
        qubit->phases = clifford_on_phases(action, qubit->phases, crossing, word < GPU_CHUNK_WORDS);
    }
}

SHARED_INLINE void warp_gate(const layer_arguments *layers, tableau_gate gate, uint32_t word,
                             row_counters rows[2]) {
    const tableau_view *view = &layers->view;
    const bool pair = gate_is_pair(gate);
    lane_qubit first = load_lane_qubit(view, gate_index(gate, 0), word);
    lane_qubit second = load_lane_qubit(view, gate_index(gate, pair), word);
    const uint32_t parts_before = parts_in_use(&first.bits) | parts_in_use(&second.bits) << 4;
    warp_barrier(); /* every lane has the phases before lane 0 writes them */
    warp_clifford(layers, gate_code(gate, 0), word, &first, rows);
    warp_clifford(layers, gate_code(gate, 1), word, &second, rows);
    if (gate_kind(gate) & KIND_CX) {
        row_bits crossings[2] = {0, 0};
        cx_on_bits(&first.bits, &second.bits, crossings);
        const uint32_t control_crossing = warp_parity(crossings[0]);
        cx_on_phases(&first.phases, &second.phases, control_crossing, warp_parity(crossings[1]));
    }
    if (gate_kind(gate) & KIND_SWAP) {
        const lane_qubit other = first;
        first = second;
        second = other;
    }
    store_lane_qubit(view, gate_index(gate, 0), word, parts_before, &first);
    if (pair) {
        store_lane_qubit(view, gate_index(gate, 1), word, parts_before >> 4, &second);
    }
}

/* Adds modulo 4 in any order, since each carry comes from the low bits that it met. */
SHARED_INLINE void add_to_row_phases(const tableau_view *view, uint32_t half, uint32_t word,
                                     row_counters change) {
    if (change.low) {
        change.high ^= change.low & atomic_xor64(row_phase_word(view, 0, half, word), change.low);
    }
    if (change.high) {
        atomic_xor64(row_phase_word(view, 1, half, word), change.high);
    }
}

/* A warp applies one gate at a time to one chunk, and keeps the rows' phases in registers. */
KERNEL(tableau_layers, layer_arguments, 32 * GATE_WARPS, 3) {
    const tableau_view *view = &arguments.view;
    const uint32_t lane = thread_index() % 32;
    const uint32_t warp = thread_index() / 32;
    const uint32_t word = block_index() % view->chunks * GPU_CHUNK_WORDS + lane;
    const uint32_t first = block_index() / view->chunks * GATE_WARPS + warp;
    const uint32_t stride = block_count() / view->chunks * GATE_WARPS;
    row_counters rows[2] = {{0, 0}, {0, 0}};
    for (uint32_t layer = 0; layer < arguments.layer_count; layer++) {
        const uint32_t end = arguments.layer_starts[layer + 1];
        for (uint32_t g = arguments.layer_starts[layer] + first; g < end; g += stride) {
            const tableau_gate gate = arguments.gates[g];
            if (!gate_is_skipped(view, gate)) {
                warp_gate(&arguments, gate, word, rows);
            }
        }
        block_barrier();
    }

    row_counters *by_warp = (row_counters *)shared_memory();
    for (uint32_t half = 0; half < 2; half++) {
        by_warp[(2 * warp + half) * 32 + lane] = rows[half];
    }
    block_barrier();
    if (warp < 2) {
        row_counters sum = {0, 0};
        for (uint32_t other = 0; other < GATE_WARPS; other++) {
            const row_counters part = by_warp[(2 * other + warp) * 32 + lane];
            counters_add(&sum, part.low, part.high);
        }
        add_to_row_phases(view, warp, word, sum);
    }
}

KERNEL(tableau_row_product, row_product_arguments, LONE_BLOCK_THREADS, 1) {
    uint32_t parities = 0;
    for (uint32_t qubit = thread_index(); qubit < arguments.view.qubits;
         qubit += LONE_BLOCK_THREADS) {
        parities ^=
            multiply_rows_on_qubit(&arguments.view, qubit, arguments.target, arguments.source);
    }
    uint32_t *by_thread = (uint32_t *)shared_memory();
    by_thread[thread_index()] = parities;
    block_barrier();
    if (thread_index() == 0) {
        for (uint32_t other = 1; other < LONE_BLOCK_THREADS; other++) {
            parities ^= by_thread[other];
        }
        multiply_row_phases(&arguments.view, arguments.target, arguments.source, parities);
    }
}
