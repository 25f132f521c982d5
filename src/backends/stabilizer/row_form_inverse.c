/* Checks and inverts a tableau by multiplying out its inverse rows.
 *
 * The product that a column chooses is that column's own Z_q or X_q, for every column, just if the
 * tableau is valid; its phase is then the opposite of the inverse row's. Products are formed for a
 * chunk of columns at a time, and threads share the slabs of qubits, whose phases add. */
#include "backends/stabilizer/row_form.h"
#include "backends/stabilizer/row_form_faults.h"
#include "backends/stabilizer/row_form_slab.h"
#include "kernels/bits.h"
#include "support/bit_matrix.h"
#include "support/error.h"
#include "support/memory.h"

#include <stdatomic.h>
#include <string.h>

enum { MAX_CHUNK_WORDS = MAX_ROW_PRODUCTS / 128 };

static const double SECONDS_PER_CHOICE = 10e-9; /* to list it, or to apply it to a slab */

static row_products_kernel *const KERNELS[] = {
    [CPU_ISA_BASELINE] = row_products_baseline,
#ifdef __x86_64__
    [CPU_ISA_AVX2] = row_products_avx2,
    [CPU_ISA_AVX512] = row_products_avx512,
#endif
};

typedef struct worker_space {
    product_slab slab;
    uint8_t phases[MAX_ROW_PRODUCTS]; /* this thread's share of each product's phase */
} worker_space;

/* A block is 64 rows of one kind: w blocks of destabilizers, then w of stabilizers. */
typedef struct inversion {
    const uint64_t *words;
    uint32_t num_qubits;
    size_t half_row; /* w */
    row_products_kernel *kernel;
    uint64_t (*phase_bits)[2]; /* for each block, the low and the high bits of its rows' e */
    row_choices *choices;      /* for each block */
    worker_space *workers;
    unsigned threads;
    /* The chunk. Product 2 j is for the X column of its j-th qubit, and 2 j + 1 for the Z column.
     */
    size_t first_word, products;
    atomic_bool invalid;
} inversion;

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t first_row_of(const inversion *job, size_t block) {
    return block / job->half_row * job->num_qubits + block % job->half_row * 64;
}

static size_t rows_in(const inversion *job, size_t block) {
    return smaller(64, job->num_qubits - block % job->half_row * 64);
}

static const uint64_t *row_at(const inversion *job, size_t block, size_t index) {
    return job->words + (first_row_of(job, block) + index) * 2 * job->half_row;
}

static void find_row_phases(inversion *job, const uint8_t *signs) {
    for (size_t block = 0; block < 2 * job->half_row; block++) {
        for (size_t i = 0; i < rows_in(job, block); i++) {
            const uint64_t sign = signs[first_row_of(job, block) + i];
            const uint64_t phase = row_y_count(row_at(job, block, i), job->num_qubits) + 2 * sign;
            job->phase_bits[block][0] |= (phase & 1) << i;
            job->phase_bits[block][1] |= (phase >> 1 & 1) << i;
        }
    }
}

/* A column chooses the rows whose partners have its bit. Their own phases are added here. */
static void list_choices(void *shared, uint64_t block, unsigned worker) {
    const inversion *job = shared;
    const size_t partners = (block + job->half_row) % (2 * job->half_row);
    const uint64_t *phase_bits = job->phase_bits[block];
    row_choices *choices = &job->choices[block];
    choices->count = choices->factors = 0;
    for (size_t half = 0; half < 2; half++) {
        uint64_t masks[MAX_ROW_PRODUCTS / 2];
        const size_t qubits = job->products / 2;
        for (size_t first = 0; first < qubits; first += BIT_TILE_SIDE) {
            const size_t word = half * job->half_row + job->first_word + first / 64;
            transpose_tile(masks + first, 1,
                           (bit_tile){row_at(job, partners, 0) + word, 2 * job->half_row,
                                      (uint32_t)rows_in(job, partners), 0,
                                      (uint32_t)smaller(BIT_TILE_SIDE, qubits - first)});
        }
        for (size_t j = 0; j < qubits; j++) {
            if (masks[j]) {
                choices->product[choices->count] = (uint16_t)(2 * j + half);
                choices->mask[choices->count++] = masks[j];
                choices->factors += count_bits(masks[j]);
                job->workers[worker].phases[2 * j + half] +=
                    count_bits(masks[j] & phase_bits[0]) + 2 * parity(masks[j] & phase_bits[1]);
            }
        }
    }
}

/* Returns false if the block is the identity all over the slab. */
static bool load_rows(const inversion *job, size_t block, size_t first_word, slab_pauli *rows) {
    const size_t words = smaller(PRODUCT_SLAB_WORDS, job->half_row - first_word);
    const size_t count = rows_in(job, block);
    const uint64_t *row = row_at(job, block, 0) + first_word;
    uint64_t any = 0;
    memset(rows, 0, 64 * sizeof *rows);
    for (size_t i = 0; i < count; i++, row += 2 * job->half_row) {
        for (size_t word = 0; word < words; word++) {
            rows[i].x[word] = row[word];
            rows[i].z[word] = row[job->half_row + word];
            any |= rows[i].x[word] | rows[i].z[word];
        }
    }
    return any != 0;
}

static void multiply_on_slab(void *shared, uint64_t item, unsigned worker) {
    static const slab_pauli IDENTITY;
    inversion *job = shared;
    worker_space *space = &job->workers[worker];
    product_slab *slab = &space->slab;
    const size_t first_word = item * PRODUCT_SLAB_WORDS;
    memset(slab->products, 0, job->products * sizeof *slab->products);
    memset(slab->flips, 0, job->products);
    for (size_t block = 0; block < 2 * job->half_row; block++) {
        if (job->choices[block].count > 0 && load_rows(job, block, first_word, slab->rows)) {
            job->kernel(slab, &job->choices[block]);
        }
    }
    for (size_t i = 0; i < job->products; i++) {
        slab_pauli *product = &slab->products[i];
        const size_t qubit = 64 * job->first_word + i / 2;
        if (qubit / 64 / PRODUCT_SLAB_WORDS == item) {
            (i % 2 ? product->x : product->z)[qubit / 64 - first_word] ^= bit_mask(qubit % 64);
        }
        if (memcmp(product, &IDENTITY, sizeof IDENTITY) != 0) {
            job->invalid = true;
        }
        space->phases[i] += 2 * slab->flips[i];
    }
}

static size_t slab_count(const inversion *job) {
    return (job->half_row + PRODUCT_SLAB_WORDS - 1) / PRODUCT_SLAB_WORDS;
}

static void invert_chunk(thread_team *team, inversion *job, uint8_t *phases) {
    for (unsigned worker = 0; worker < job->threads; worker++) {
        memset(job->workers[worker].phases, 0, job->products);
    }
    team_run(team, job->threads, 2 * job->half_row, list_choices, job);
    team_run(team, job->threads, slab_count(job), multiply_on_slab, job);
    for (size_t i = 0; i < job->products; i++) {
        unsigned phase = 0;
        for (unsigned worker = 0; worker < job->threads; worker++) {
            phase -= job->workers[worker].phases[i];
        }
        phases[128 * job->first_word + i] = phase % 4;
    }
}

static prism_status invert(thread_team *team, inversion *job, const uint8_t *signs,
                           uint8_t *phases) {
    TRY(ALLOCATE(&job->phase_bits, 2 * job->half_row));
    TRY(ALLOCATE(&job->choices, 2 * job->half_row));
    find_row_phases(job, signs);
    /* Equal chunks, since a small one would pay as much for its tables as a full one. */
    const size_t chunks = (job->half_row + MAX_CHUNK_WORDS - 1) / MAX_CHUNK_WORDS;
    const size_t chunk_words = (job->half_row + chunks - 1) / chunks;
    for (; job->first_word < job->half_row && !job->invalid; job->first_word += chunk_words) {
        job->products = 2 * smaller(64 * chunk_words, job->num_qubits - 64 * job->first_word);
        invert_chunk(team, job, phases);
    }
    return job->invalid ? rows_blame_pair(job->words, job->num_qubits) : PRISM_OK;
}

prism_status rows_check_and_invert(thread_team *team, cpu_isa isa, const uint64_t *words,
                                   const uint8_t *signs, uint32_t num_qubits, uint8_t *phases) {
    if (num_qubits == 0) {
        return PRISM_OK;
    }
    TRY(rows_check_encoding(words, signs, num_qubits));
    inversion job = {.words = words,
                     .num_qubits = num_qubits,
                     .half_row = (num_qubits + 63) / 64,
                     .kernel = KERNELS[isa]};
    const double choices = 4.0 * num_qubits * (double)(job.half_row * slab_count(&job));
    job.threads = team_threads_for(team, slab_count(&job), choices * SECONDS_PER_CHOICE);
    const size_t workspace_bytes = job.threads * sizeof *job.workers;
    void *workspace = NULL;
    TRY(memory_map(workspace_bytes, &workspace));
    job.workers = workspace;

    const prism_status status = invert(team, &job, signs, phases);
    team_dismiss(team);
    memory_unmap(workspace, workspace_bytes);
    free(job.choices);
    free(job.phase_bits);
    return status;
}
