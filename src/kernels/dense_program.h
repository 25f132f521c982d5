/* The dense program of a circuit with rotations, as both devices run it.
 *
 * A shot's row ends in its *key*: the few parities of its faults on which the rotations' signs
 * depend. From the key and a uniform number, the program finds the shot's *path*: the outcome of
 * each measurement that reads amplitudes, called a *branch*. Each branch flips some outputs. */
#ifndef KERNELS_DENSE_PROGRAM_H
#define KERNELS_DENSE_PROGRAM_H

#include "kernels/bits.h"

enum {
    DENSE_MAX_QUBITS = 31,
    STEP_MAX_TABLES = 4,
    TABLE_MAX_BITS = 7,
    STEP_MAX_TURNS = 3, /* rotations that are not diagonal */
    ITEM_MAX_MEMBERS = 1 << STEP_MAX_TURNS,

};

/* A step is one pass over the amplitudes. It reads them through promotions and diagonal rotations,
 * and all but the first kind then act on pairs of them, a and b, through w = +-b or +-ib. */
typedef enum step_kind {
    STEP_PHASES,
    STEP_ROTATE,  /* up to three times, on as many amplitudes as that links */
    STEP_MEASURE, /* keeps a + w or a - w */
    STEP_SELECT,  /* keeps a or w */
    STEP_EXPECT,  /* compares the same two, and writes nothing */
    STEP_EXPECT_SELECTED
} step_kind;

/* All that a step needs to know of an item is linear in the item's number, and is one word: the
 * index of a in the low half, then an index into each table of phases, and from the top down
 * the sign of w for each Pauli. */
typedef uint64_t item_word;

SHARED_INLINE uint32_t item_table_index(item_word item, uint32_t table) {
    return (uint32_t)(item >> (32 + TABLE_MAX_BITS * table)) & ((1 << TABLE_MAX_BITS) - 1);
}

typedef struct dense_step {
    uint64_t from, to;                  /* among the amplitudes */
    item_word origin;                   /* item 0 */
    item_word partners[STEP_MAX_TURNS]; /* for each Pauli, what turns a's word into b's */
    uint32_t source_mask;               /* an index without the bits that this step promotes */
    uint32_t first_prefix;              /* prefix j is the word of item 2^j - 1, less the origin */
    /* Each table has 2^table_bits phases, but for the last. A rotating step's own come last. */
    uint32_t first_rotation, rotations, diagonals;
    uint32_t number; /* of its branch or its value */
    uint8_t kind, item_bits, tables, table_bits;
    uint8_t imaginary; /* a bit for each Pauli whose w has a factor of -i */
} dense_step;

/* Signs are parities of a shot's *signs words*: its key, and then a form's constant and branches.
 * A term's phase is conjugated by the parity of its parts, of which the last holds the phase. */
typedef struct __attribute__((aligned(16))) term_part {
    double cosine, sine;
    uint64_t mask;
    uint32_t word, is_last;
} term_part;

/* The product of a fixed phase and those of its terms. */
typedef struct dense_rotation {
    double cosine, sine;
    uint32_t first_part, end_part;
} dense_rotation;

#define NO_DENSE_VALUE 0xffffffffU

/* An expectation is factor x value, negated by its bit of the finished row. */
typedef struct expectation_source {
    double factor;
    uint32_t value; /* or NO_DENSE_VALUE, for 1 */
} expectation_source;

/* X(type, name) */
#define DENSE_ARRAYS(X)                                                                            \
    X(dense_step, steps)                                                                           \
    X(item_word, prefixes)                                                                         \
    X(dense_rotation, rotations)                                                                   \
    X(term_part, parts)                                                                            \
    X(uint32_t, flip_places) /* the words of a row that any branch flips */                        \
    X(uint64_t, flips)       /* those words, for each branch */                                    \
    X(uint64_t, completes)   /* and the bits in them that no later branch flips */                 \
    X(uint64_t, flippers)    /* for each of those words, a form of the branches that flip it */    \
    X(uint64_t, branching)   /* a row with every bit that any branch flips */                      \
    X(expectation_source, expectations)

typedef struct dense_program {
#define X(type, name) const type *name;
    DENSE_ARRAYS(X)
#undef X
    uint32_t step_count, branch_words, flip_words, value_count, expectation_count;
    uint32_t first_sign; /* the bit of a row that negates expectation 0 */
    uint32_t first_key_word, key_words;
    uint64_t first_key_mask; /* the key's bits in its first word */
    /* A shot's memory, in cells: signs words, values, rotations' phases, and tables. */
    uint32_t first_value, first_phase, first_table, small_cells;
    uint64_t amplitude_cells;
} dense_program;

SHARED_INLINE uint64_t key_word(const dense_program *program, const uint64_t *row, uint32_t word) {
    return row[program->first_key_word + word] & (word ? ~(uint64_t)0 : program->first_key_mask);
}

SHARED_INLINE double expectation_of(const dense_program *program, const uint64_t *row,
                                    uint32_t number, double dense_value) {
    const uint32_t sign = program->first_sign + number;
    const double value = program->expectations[number].factor * dense_value;
    return (bit_at(row[sign / 64], sign % 64) ? -value : value) + 0.0; /* never -0 */
}

#endif
