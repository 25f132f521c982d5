/* One pass over a statevector: load a tile, apply every step, store it in place.
 *
 * There are two kernels, which differ only in how a step multiplies by its matrix. */
#include "kernels/bits.h"
#include "kernels/device.cuh"
#include "kernels/statevector_tile.h"

typedef struct __attribute__((aligned(16))) amplitude {
    double re, im;
} amplitude;

enum { TURNS = 8, HELD = 4, THREAD_ROLES = ROLE_REGISTER };

SHARED_INLINE amplitude amplitude_product(amplitude a, amplitude b) {
    const amplitude product = {fma(a.re, b.re, -(a.im * b.im)), fma(a.re, b.im, a.im * b.re)};
    return product;
}

SHARED_INLINE amplitude amplitude_multiply_add(amplitude a, amplitude b, amplitude sum) {
    const amplitude result = {fma(a.re, b.re, fma(-a.im, b.im, sum.re)),
                              fma(a.re, b.im, fma(a.im, b.re, sum.im))};
    return result;
}

SHARED_INLINE amplitude plan_amplitude(const char *entries, uint32_t index) {
    amplitude value;
    load_constant_pair(entries + (uint64_t)index * sizeof value, &value.re, &value.im);
    return value;
}

SHARED_INLINE amplitude *tile_amplitude(uint32_t offset) {
    return (amplitude *)(shared_memory() + offset);
}

/* The XOR of offsets[j] over the set bits j of `bits`. It folds away where `bits` is constant. */
SHARED_INLINE uint32_t role_offset(const uint32_t *offsets, uint32_t bits, int count) {
    uint32_t offset = 0;
    UNROLL
    for (int j = 0; j < count; j++) {
        offset ^= bit_at(bits, j) ? offsets[j] : 0;
    }
    return offset;
}

SHARED_INLINE uint64_t role_distance(const uint64_t *distances, uint32_t bits, int count) {
    uint64_t distance = 0;
    UNROLL
    for (int j = 0; j < count; j++) {
        distance += bit_at(bits, j) ? distances[j] : 0;
    }
    return distance;
}

/* ---- Between global and shared memory ---- */

SHARED_INLINE void transfer_tile(char *tile, const tile_transfer *side, bool store) {
    const uint32_t thread = thread_index();
    char *global = tile + side->origin + role_distance(side->global, thread, THREAD_ROLES);
    const uint32_t shared = role_offset(side->shared, thread, THREAD_ROLES);
    UNROLL
    for (uint32_t i = 0; i < TURNS * HELD; i++) {
        char *far = global + role_distance(side->global + THREAD_ROLES, i, 5);
        amplitude *near = tile_amplitude(shared ^ role_offset(side->shared + THREAD_ROLES, i, 5));
        const bool present = ((thread | i << THREAD_ROLES) & side->absent) == 0;
        if (!store) {
            async_copy16(near, far, present);
        } else if (present) {
            const amplitude value = *near;
            store_streaming_pair(far, value.re, value.im);
        }
    }
}

/* ---- What every step does around its matrix ---- */

/* A thread's view of one step. Slot 4 t + h is the amplitude h that it holds in turn t. */
typedef struct step_view {
    uint32_t own;        /* the thread's part of the offsets to read and write at */
    uint32_t offsets[5]; /* those of the register and loop roles */
    uint32_t unmet;      /* controls: slot s is written if it equals s & control_slots */
    uint32_t control_slots;
    bool has_factors, has_varying_table;
    amplitude factors[HELD]; /* the product of the tables that are the same in every turn */
    const char *varying_entries;
    uint32_t varying_own, varying_offsets[5];
} step_view;

SHARED_INLINE bool step_is_skipped(const tile_step *step, uint64_t base) {
    return (base & step->outer_control_mask) != step->outer_control_values;
}

SHARED_INLINE bool step_is_plain(const tile_step *step) {
    return step->table_count == 0 && step->control_roles == 0;
}

SHARED_INLINE uint32_t selected_matrix(const tile_step *step, uint64_t base) {
    const uint64_t bits = base | (uint64_t)(thread_index() >> ROLE_WARP) << SELECTOR_WARP;
    return pick_bits(bits, step->selectors, TILE_SELECTORS);
}

/* The index of this thread's slot 0. Each lane works out one parity of the tile's base. */
SHARED_INLINE uint32_t table_own_index(const tile_table *table, uint64_t base) {
    const uint32_t lane = thread_index() % 32;
    const uint64_t mask = lane < TILE_TABLE_MASKS ? table->masks[lane] : 0;
    return (warp_ballot(parity(base & mask)) << table->first_mask_bit) ^
           role_offset(table->by_role, thread_index(), THREAD_ROLES);
}

SHARED_INLINE void view_tables(step_view *view, const tile_step *step, const char *plan,
                               uint64_t base) {
    const tile_table *table = (const tile_table *)(plan + step->tables);
    const tile_table *end = table + step->table_count;
    view->has_varying_table = step->first_table_varies;
    if (view->has_varying_table) {
        view->varying_entries = plan + table->entries;
        view->varying_own = table_own_index(table, base);
        UNROLL
        for (int j = 0; j < 5; j++) {
            view->varying_offsets[j] = table->by_role[THREAD_ROLES + j];
        }
        table++;
    }
    view->has_factors = table < end;
    UNROLL
    for (int h = 0; h < HELD; h++) {
        view->factors[h].re = 1;
        view->factors[h].im = 0;
    }
    NO_UNROLL
    for (; table < end; table++) {
        const uint32_t own = table_own_index(table, base);
        UNROLL
        for (uint32_t h = 0; h < HELD; h++) {
            const uint32_t index = own ^ role_offset(table->by_role + ROLE_REGISTER, h, 2);
            view->factors[h] =
                amplitude_product(view->factors[h], plan_amplitude(plan + table->entries, index));
        }
    }
}

/* `plain` is a constant wherever this is called, so plain steps pay for no tables or controls. */
SHARED_INLINE step_view view_step(const tile_step *step, const char *plan, uint64_t base,
                                  bool plain) {
    step_view view = {0};
    view.own = role_offset(step->offsets, thread_index(), THREAD_ROLES);
    UNROLL
    for (int j = 0; j < 5; j++) {
        view.offsets[j] = step->offsets[THREAD_ROLES + j];
    }
    if (!plain) {
        const uint32_t unmet = (thread_index() & step->control_roles) ^ step->control_values;
        view.unmet = unmet % TILE_THREADS ? TURNS * HELD : unmet >> THREAD_ROLES;
        view.control_slots = step->control_roles >> THREAD_ROLES;
        view_tables(&view, step, plan, base);
    }
    return view;
}

SHARED_INLINE amplitude read_slot(const step_view *view, uint32_t slot) {
    return *tile_amplitude((view->own ^ role_offset(view->offsets, slot, 5)) & 0xffff);
}

SHARED_INLINE void write_slot(const step_view *view, uint32_t slot, amplitude value) {
    if ((slot & view->control_slots) == view->unmet) {
        *tile_amplitude((view->own ^ role_offset(view->offsets, slot, 5)) >> 16) = value;
    }
}

SHARED_INLINE void read_turn(const step_view *view, uint32_t turn, amplitude held[HELD]) {
    UNROLL
    for (uint32_t h = 0; h < HELD; h++) {
        held[h] = read_slot(view, HELD * turn + h);
    }
}

SHARED_INLINE void write_turn(const step_view *view, uint32_t turn, const amplitude held[HELD]) {
    UNROLL
    for (uint32_t h = 0; h < HELD; h++) {
        write_slot(view, HELD * turn + h, held[h]);
    }
}

SHARED_INLINE void apply_tables(const step_view *view, uint32_t turn, amplitude held[HELD]) {
    if (view->has_factors) {
        UNROLL
        for (uint32_t h = 0; h < HELD; h++) {
            held[h] = amplitude_product(held[h], view->factors[h]);
        }
    }
    if (view->has_varying_table) {
        UNROLL
        for (uint32_t h = 0; h < HELD; h++) {
            const uint32_t index =
                view->varying_own ^ role_offset(view->varying_offsets, HELD * turn + h, 5);
            held[h] = amplitude_product(held[h], plan_amplitude(view->varying_entries, index));
        }
    }
}

/* ---- Tensor cores ----
 * The matrix is the A operand and a warp's amplitudes are B. Its rows are read in lane roles 0 and
 * 1 and the register roles, and its columns in lane roles 2 to 4. The product comes back in other
 * lanes, which is why a step has separate offsets to write at. */

/* A lane's share of a step's matrix, as the host laid it out. */
typedef struct matrix_fragments {
    double first[8], second[8];
} matrix_fragments;

SHARED_INLINE void load_fragments(matrix_fragments *matrix, const tile_step *step, const char *plan,
                                  uint64_t base) {
    const bool four = step->width == 4;
    const uint32_t first_pair =
        selected_matrix(step, base) * (four ? 256 : 128) + thread_index() % 32;
    const amplitude *pairs = (const amplitude *)(plan + step->matrices) + first_pair;
    UNROLL
    for (int i = 0; i < 8; i += 2, pairs += 32) {
        load_constant_pair(pairs, &matrix->first[i], &matrix->first[i + 1]);
        if (four) {
            load_constant_pair(pairs + 128, &matrix->second[i], &matrix->second[i + 1]);
        }
    }
}

/* Four qubits in three real products, by Gauss's trick. With the matrix P + iQ and k = P (re + im),
 * the result is k - (P + Q) im + i (k + (Q - P) re). */
SHARED_INLINE void multiply_four_qubits(const double real[8], const double minus_sum[8],
                                        const double difference[8], amplitude held[HELD]) {
    const double zero[4] = {0, 0, 0, 0};
    double re[4], im[4], both[4], common[4], new_re[4], new_im[4];
    UNROLL
    for (int h = 0; h < HELD; h++) {
        re[h] = held[h].re;
        im[h] = held[h].im;
        both[h] = re[h] + im[h];
    }
    warp_mma_16x8x16(common, real, both, zero);
    warp_mma_16x8x16(new_re, minus_sum, im, common);
    warp_mma_16x8x16(new_im, difference, re, common);
    UNROLL
    for (int h = 0; h < HELD; h++) {
        held[h].re = new_re[h];
        held[h].im = new_im[h];
    }
}

/* Three qubits in one product, as a real 16x16 matrix. The last register role only looks on. */
SHARED_INLINE void multiply_three_qubits(const double matrix[8], amplitude held[HELD]) {
    const double zero[4] = {0, 0, 0, 0};
    UNROLL
    for (int h = 0; h < HELD; h += 2) {
        const double parts[4] = {held[h].re, held[h].im, held[h + 1].re, held[h + 1].im};
        double product[4];
        warp_mma_16x8x16(product, matrix, parts, zero);
        held[h].re = product[0];
        held[h + 1].re = product[1];
        held[h].im = product[2];
        held[h + 1].im = product[3];
    }
}

SHARED_INLINE void tensor_step(const tile_step *step, const char *plan, uint64_t base,
                               const matrix_fragments *matrix, bool four, bool plain) {
    const step_view view = view_step(step, plan, base, plain);
    double minus_sum[8], difference[8];
    UNROLL
    for (int i = 0; four && i < 8; i++) {
        minus_sum[i] = -matrix->first[i] - matrix->second[i];
        difference[i] = matrix->second[i] - matrix->first[i];
    }
    block_barrier();
    /* Reading a turn ahead, since the compiler cannot move a read past the turn's writes. */
    amplitude held[2][HELD];
    read_turn(&view, 0, held[0]);
    UNROLL
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        warp_barrier();
        if (turn + 1 < TURNS) {
            read_turn(&view, turn + 1, held[(turn + 1) % 2]);
        }
        apply_tables(&view, turn, held[turn % 2]);
        if (four) {
            multiply_four_qubits(matrix->first, minus_sum, difference, held[turn % 2]);
        } else {
            multiply_three_qubits(matrix->first, held[turn % 2]);
        }
        write_turn(&view, turn, held[turn % 2]);
    }
}

KERNEL(statevector_pass_tensor, tile_arguments, TILE_THREADS, 3) {
    const uint64_t base = deposit_bits(block_index(), arguments.outer);
    char *tile = arguments.amplitudes + base * sizeof(amplitude);
    transfer_tile(tile, &arguments.load, false);
    matrix_fragments matrix = {{0}, {0}};
    for (uint32_t s = 0; s < arguments.step_count; s++) {
        const tile_step *step = &arguments.steps[s];
        if (step_is_skipped(step, base)) {
            continue;
        }
        load_fragments(&matrix, step, arguments.plan, base);
        async_copy_wait();
        if (step->width == 4 && step_is_plain(step)) {
            tensor_step(step, arguments.plan, base, &matrix, true, true);
        } else if (step->width == 4) {
            tensor_step(step, arguments.plan, base, &matrix, true, false);
        } else if (step_is_plain(step)) {
            tensor_step(step, arguments.plan, base, &matrix, false, true);
        } else {
            tensor_step(step, arguments.plan, base, &matrix, false, false);
        }
    }
    async_copy_wait();
    block_barrier();
    transfer_tile(tile, &arguments.store, true);
}

/* ---- Fused multiply-add ----
 * The targets are the register roles and then the loop roles, so a thread has whole columns. */

/* No targets, one or two: the matrix stays in registers. */
SHARED_INLINE void narrow_step(const step_view *view, const char *entries, uint32_t width) {
    const uint32_t size = 1U << width;
    amplitude matrix[HELD * HELD];
    UNROLL
    for (uint32_t i = 0; i < size * size; i++) {
        matrix[i] = plan_amplitude(entries, i);
    }
    NO_UNROLL
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        amplitude held[HELD];
        read_turn(view, turn, held);
        apply_tables(view, turn, held);
        UNROLL
        for (uint32_t h = 0; h < HELD; h++) {
            const uint32_t row = h % size;
            const amplitude *factors = matrix + (uint64_t)size * row;
            amplitude sum = width ? amplitude_product(factors[0], held[h - row]) : held[h];
            UNROLL
            for (uint32_t k = 1; k < size; k++) {
                sum = amplitude_multiply_add(factors[k], held[h - row + k], sum);
            }
            write_slot(view, HELD * turn + h, sum);
        }
    }
}

SHARED_INLINE void wide_step(const step_view *view, const char *entries, uint32_t width) {
    const uint32_t size = 1U << width;
    NO_UNROLL
    for (uint32_t first = 0; first < TURNS * HELD; first += size) {
        amplitude column[16];
        UNROLL
        for (uint32_t k = 0; k < size; k++) {
            column[k] = read_slot(view, first + k);
        }
        NO_UNROLL
        for (uint32_t row = 0; row < size; row++) {
            amplitude sum = {0, 0};
            UNROLL
            for (uint32_t k = 0; k < size; k++) {
                sum =
                    amplitude_multiply_add(plan_amplitude(entries, size * row + k), column[k], sum);
            }
            write_slot(view, first + row, sum);
        }
    }
}

KERNEL(statevector_pass_fma, tile_arguments, TILE_THREADS, 3) {
    const uint64_t base = deposit_bits(block_index(), arguments.outer);
    char *tile = arguments.amplitudes + base * sizeof(amplitude);
    transfer_tile(tile, &arguments.load, false);
    async_copy_wait();
    for (uint32_t s = 0; s < arguments.step_count; s++) {
        const tile_step *step = &arguments.steps[s];
        if (step_is_skipped(step, base)) {
            continue;
        }
        const step_view view = view_step(step, arguments.plan, base, false);
        const char *entries = arguments.plan + step->matrices +
                              (selected_matrix(step, base) * sizeof(amplitude) << 2 * step->width);
        block_barrier();
        if (step->width == 0) {
            narrow_step(&view, entries, 0);
        } else if (step->width == 1) {
            narrow_step(&view, entries, 1);
        } else if (step->width == 2) {
            narrow_step(&view, entries, 2);
        } else if (step->width == 3) {
            wide_step(&view, entries, 3);
        } else {
            wide_step(&view, entries, 4);
        }
    }
    block_barrier();
    transfer_tile(tile, &arguments.store, true);
}
