/* The CPU's tile kernel. Built once for each instruction set, which names it in ISA_KERNEL and
 * sets LANE_BITS to suit its vectors. */
#include "backends/statevector/cpu_program.h"
#include "kernels/bits.h"

#define LANES (1 << LANE_BITS)
#define INLINE static inline __attribute__((always_inline))

typedef double vector __attribute__((vector_size(8 * LANES)));
typedef double unaligned_vector __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
typedef int64_t lane_numbers __attribute__((vector_size(8 * LANES)));

typedef struct slot {
    vector re, im;
} slot;

#if LANE_BITS == 1
#define EACH_LANE(F, x) F(0, x), F(1, x)
#elif LANE_BITS == 2
#define EACH_LANE(F, x) F(0, x), F(1, x), F(2, x), F(3, x)
#else
#define EACH_LANE(F, x) F(0, x), F(1, x), F(2, x), F(3, x), F(4, x), F(5, x), F(6, x), F(7, x)
#endif

/* Lane i of the result is lane F(i, x) of a followed by b. */
#ifdef __clang__
#define SHUFFLE(a, b, F, x) __builtin_shufflevector(a, b, EACH_LANE(F, x))
#else
#define SHUFFLE(a, b, F, x) __builtin_shuffle(a, b, (lane_numbers){EACH_LANE(F, x)})
#endif

#define EVERY_OTHER(i, part) (2 * (i) + (part))
#define INTERLEAVED(i, half) ((i) / 2 + (i) % 2 * LANES + (half) * (LANES / 2))
#define WHERE_BIT_IS_0(i, bit) ((i) & (bit) ? LANES + ((i) ^ (bit)) : (i))
#define WHERE_BIT_IS_1(i, bit) ((i) & (bit) ? LANES + (i) : ((i) | (bit)) % LANES)

INLINE slot slot_product(slot a, slot b) {
    return (slot){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

#define BY_SLOT(halves, number)                                                                    \
    ((halves)[0][(number) % (1 << CPU_HALF_SLOT_BITS)] ^                                           \
     (halves)[1][(number) >> CPU_HALF_SLOT_BITS])

/* ---- Between the state and the buffer ---- */

/* How far ahead to ask for memory. Runs are too short for the hardware to prefetch them. */
enum { PREFETCH_SLOTS = 256 / LANES };

static void load_tile(const cpu_program *program, const prism_complex *tile, slot *slots) {
    const cpu_transfer *side = &program->load;
    const uint32_t count = 1U << program->slot_bits;
    tile += side->origin;
    for (uint32_t s = 0; s < count; s++) {
        if (s & side->absent_slots) {
            slots[s] = (slot){{0}, {0}};
            continue;
        }
        const uint32_t ahead = (s + PREFETCH_SLOTS) & (count - 1) & ~side->absent_slots;
        for (int line = 0; line < LANES; line += 4) {
            __builtin_prefetch(tile + BY_SLOT(side->by_slot, ahead) + line, 1, 2);
        }
        const prism_complex *source = tile + BY_SLOT(side->by_slot, s);
        if (side->absent_lanes) {
            for (uint32_t lane = 0; lane < LANES; lane++) {
                slots[s].re[lane] = lane & side->absent_lanes ? 0 : source[lane].re;
                slots[s].im[lane] = lane & side->absent_lanes ? 0 : source[lane].im;
            }
        } else {
            const vector low = ((const unaligned_vector *)source)[0];
            const vector high = ((const unaligned_vector *)source)[1];
            slots[s] =
                (slot){SHUFFLE(low, high, EVERY_OTHER, 0), SHUFFLE(low, high, EVERY_OTHER, 1)};
        }
    }
}

static void store_tile(const cpu_program *program, prism_complex *tile, const slot *slots) {
    const cpu_transfer *side = &program->store;
    const uint32_t present = ((1U << program->slot_bits) - 1) & ~side->absent_slots;
    tile += side->origin;
    uint32_t s = 0;
    do {
        const uint32_t ahead = (s + PREFETCH_SLOTS) & present;
        for (int line = 0; line < LANES; line += 4) {
            __builtin_prefetch(tile + BY_SLOT(side->by_slot, ahead) + line, 1, 3);
        }
        unaligned_vector *destination = (unaligned_vector *)(tile + BY_SLOT(side->by_slot, s));
        const slot value = slots[s];
        destination[0] = SHUFFLE(value.re, value.im, INTERLEAVED, 0);
        destination[1] = SHUFFLE(value.re, value.im, INTERLEAVED, 1);
        s = (uint32_t)next_subset(s, present);
    } while (s);
}

/* ---- Exchanging a lane bit with a slot bit ---- */

INLINE void exchange_vectors(vector *low, vector *high, int lane_bit) {
    const vector a = *low;
    const vector b = *high;
    if (lane_bit == 0) {
        *low = SHUFFLE(a, b, WHERE_BIT_IS_0, 1);
        *high = SHUFFLE(a, b, WHERE_BIT_IS_1, 1);
    } else if (lane_bit == 1) {
        *low = SHUFFLE(a, b, WHERE_BIT_IS_0, 2);
        *high = SHUFFLE(a, b, WHERE_BIT_IS_1, 2);
    } else {
        *low = SHUFFLE(a, b, WHERE_BIT_IS_0, 4);
        *high = SHUFFLE(a, b, WHERE_BIT_IS_1, 4);
    }
}

INLINE void exchange_bits(slot *slots, uint32_t slot_bits, uint32_t partner, int lane_bit) {
    const uint32_t others = ((1U << slot_bits) - 1) & ~partner;
    uint32_t s = 0;
    do {
        exchange_vectors(&slots[s].re, &slots[s + partner].re, lane_bit);
        exchange_vectors(&slots[s].im, &slots[s + partner].im, lane_bit);
        s = (uint32_t)next_subset(s, others);
    } while (s);
}

/* ---- Matrices ---- */

/* One matrix of a step, and the columns of the tile that it applies to. */
typedef struct sweep {
    const cpu_program *program;
    const cpu_step *step;
    const slot *matrix;
    uint64_t base;
    uint32_t first_slot;
} sweep;

static uint32_t table_outer_index(const sweep *work, const cpu_table *table) {
    return pick_parities(work->base, table->index.masks, table->index.mask_count)
           << work->step->width;
}

static const slot *table_entries(const sweep *work, const cpu_table *table) {
    return (const slot *)(work->program->numbers + table->entries);
}

enum { TABLES_PER_SWEEP = 4 };

/* The flags and `width` are constants in each use, so the column stays in registers. */
INLINE void multiply_columns(const sweep *work, slot *slots, const cpu_table *tables,
                             uint32_t table_count, uint32_t width, bool real, bool has_tables) {
    const uint32_t size = 1U << width;
    const uint32_t free_slots = work->step->free_slots;
    const slot *matrix = work->matrix;
    const slot *entries[TABLES_PER_SWEEP];
    uint32_t outer_index[TABLES_PER_SWEEP];
    for (uint32_t t = 0; has_tables && t < table_count; t++) {
        entries[t] = table_entries(work, &tables[t]);
        outer_index[t] =
            table_outer_index(work, &tables[t]) ^ BY_SLOT(tables[t].by_slot, work->first_slot);
    }
    slot *rows[MAX_MATRIX_SIZE];
    for (uint32_t k = 0; k < size; k++) {
        rows[k] = slots + work->first_slot + work->step->row_slots[k];
    }
    uint32_t s = 0;
    do {
        slot column[MAX_MATRIX_SIZE];
#pragma GCC unroll 16
        for (uint32_t k = 0; k < size; k++) {
            column[k] = rows[k][s];
        }
        for (uint32_t t = 0; has_tables && t < table_count; t++) {
            const slot *factors = entries[t] + (outer_index[t] ^ BY_SLOT(tables[t].by_slot, s));
#pragma GCC unroll 16
            for (uint32_t k = 0; k < size; k++) {
                column[k] = slot_product(column[k], factors[k]);
            }
        }
#pragma GCC unroll 4
        for (uint32_t row = 0; row < size; row++) {
            const slot *factors = matrix + (size_t)size * row;
            slot sum = {factors[0].re * column[0].re, factors[0].re * column[0].im};
#pragma GCC unroll 16
            for (uint32_t k = 0; k < size; k++) {
                if (k > 0) {
                    sum.re += factors[k].re * column[k].re;
                    sum.im += factors[k].re * column[k].im;
                }
                if (!real) {
                    sum.re -= factors[k].im * column[k].im;
                    sum.im += factors[k].im * column[k].re;
                }
            }
            rows[row][s] = sum;
        }
        s = (uint32_t)next_subset(s, free_slots);
    } while (s);
}

INLINE void multiply_narrow(const sweep *work, slot *slots, const cpu_table *tables,
                            uint32_t table_count, uint32_t width, bool real) {
    if (table_count > 0) {
        multiply_columns(work, slots, tables, table_count, width, false, true);
    } else if (real) {
        multiply_columns(work, slots, NULL, 0, width, true, false);
    } else {
        multiply_columns(work, slots, NULL, 0, width, false, false);
    }
}

static void multiply(const sweep *work, slot *slots, const cpu_table *tables, uint32_t table_count,
                     bool real) {
    switch (work->step->width) {
    case 0:
        multiply_narrow(work, slots, tables, table_count, 0, real);
        break;
    case 1:
        multiply_narrow(work, slots, tables, table_count, 1, real);
        break;
    case 2:
        multiply_narrow(work, slots, tables, table_count, 2, real);
        break;
    case 3:
        multiply_columns(work, slots, NULL, 0, 3, false, false);
        break;
    default:
        multiply_columns(work, slots, NULL, 0, 4, false, false);
    }
}

/* Tables that are constant over the sweep scale the matrix's columns, and so cost nothing. */
static void multiply_with_tables(sweep work, slot *slots) {
    const cpu_step *step = work.step;
    const uint32_t size = 1U << step->width;
    const cpu_table *tables = work.program->tables.items + step->first_table;
    const slot *own_matrix = work.matrix;
    slot matrix[16];
    work.matrix = matrix;

    uint32_t varying = step->varying_tables;
    for (; varying > TABLES_PER_SWEEP; varying -= TABLES_PER_SWEEP, tables += TABLES_PER_SWEEP) {
        for (uint32_t i = 0; i < size * size; i++) {
            matrix[i] = (slot){(vector){0} + (double)(i % (size + 1) == 0), {0}};
        }
        multiply(&work, slots, tables, TABLES_PER_SWEEP, false);
    }
    memcpy(matrix, own_matrix, sizeof *matrix * size * size);
    for (uint32_t t = varying; t < varying + step->constant_tables; t++) {
        const uint32_t index =
            table_outer_index(&work, &tables[t]) ^ BY_SLOT(tables[t].by_slot, work.first_slot);
        for (uint32_t i = 0; i < size * size; i++) {
            matrix[i] = slot_product(matrix[i], table_entries(&work, &tables[t])[index + i % size]);
        }
    }
    multiply(&work, slots, tables, varying, false);
}

static void apply_step(const cpu_program *program, const cpu_step *step, uint64_t base,
                       slot *slots) {
    if (!is_subset(step->outer_controls.ones, base) || (step->outer_controls.zeros & base)) {
        return;
    }
    uint32_t number = pick_bits(base, step->outer_selectors, step->outer_selector_count)
                      << count_bits(step->selector_slots);
    const slot *matrices = (const slot *)(program->numbers + step->matrices);
    uint32_t selected = 0;
    do {
        const sweep work = {program, step, matrices + ((size_t)number << 2 * step->width), base,
                            selected | step->control_slot};
        if (step->varying_tables + step->constant_tables > 0) {
            multiply_with_tables(work, slots);
        } else if (!bit_at(step->identities, number)) {
            multiply(&work, slots, NULL, 0, bit_at(step->reals, number));
        }
        number++;
        selected = (uint32_t)next_subset(selected, step->selector_slots);
    } while (selected);
}

void ISA_KERNEL(const cpu_program *program, prism_complex *amplitudes, uint64_t base,
                void *buffer) {
    slot *slots = buffer;
    load_tile(program, amplitudes + base, slots);
    for (size_t s = 0; s < program->steps.count; s++) {
        const cpu_step *step = &program->steps.items[s];
#pragma GCC unroll 3
        for (int lane_bit = 0; lane_bit < LANE_BITS; lane_bit++) {
            if (step->exchanges[lane_bit]) {
                exchange_bits(slots, program->slot_bits, step->exchanges[lane_bit], lane_bit);
            }
        }
        if (step->has_matrix) {
            apply_step(program, step, base, slots);
        }
    }
    store_tile(program, amplitudes + base, slots);
}
