/* Between the public row-major form of a tableau and the columns that executors keep.
 *
 * Inside, a row is i^e X^x Z^z, with all X factors to the left, and so is each *inverse row*: X_q
 * or Z_q as i^e D^u S^v, a product of destabilizers and then of stabilizers. The bits of Z_q's
 * inverse row are qubit q's X column: u is its stabilizer part, and v its destabilizer part. Those
 * of X_q's are the Z column. Phases are modulo 4. */
#ifndef BACKENDS_STABILIZER_ROW_FORM_H
#define BACKENDS_STABILIZER_ROW_FORM_H

#include "prismgpu/base.h"
#include "support/cpu.h"
#include "support/thread_team.h"

/* Some consecutive qubits' columns. Qubit j of the block has four parts of `stride` words each,
 * from words[4 j stride]: the X bits of the destabilizers and of the stabilizers, then the Z bits
 * likewise. Row i of either kind is bit i % 64 of word i / 64, and the bits from n up are 0. */
typedef struct column_block {
    uint64_t *words;
    size_t stride;
    uint32_t first_qubit; /* a multiple of 64 */
    uint32_t count;       /* a multiple of 64, unless the block ends at the last qubit */
} column_block;

/* Rows first .. first + count - 1 of the 2 n, as the public form lays them out from `words` on. */
typedef struct row_block {
    uint64_t *words;
    uint32_t num_qubits, first, count;
} row_block;

/* Each writes the words of its destination that the source covers, and dismisses the team. */
void rows_from_columns(thread_team *team, row_block rows, column_block columns);
void columns_from_rows(thread_team *team, column_block columns, const uint64_t *all_rows,
                       uint32_t num_qubits);

/* How many Ys a row has: its e is this, plus 2 if its sign is minus. */
uint64_t row_y_count(const uint64_t *row, uint32_t num_qubits);

/* Checks a tableau in the public form, and writes 2 n phases: at 2 q the e of Z_q's inverse row,
 * and at 2 q + 1 that of X_q's. Dismisses the team. Errors: ARGUMENT, naming the fault; MEMORY. */
prism_status rows_check_and_invert(thread_team *team, cpu_isa isa, const uint64_t *words,
                                   const uint8_t *signs, uint32_t num_qubits, uint8_t *phases);

#endif
