/* Running a grid: one block at a time, with a fibre for each thread.
 *
 * Each warp runs as far ahead as barriers allow, and every other block takes its warps and lanes
 * in reverse, so that a missing barrier shows up as a wrong answer. */
#include "standin/device.h"
#include "standin/fibre.h"
#include "standin/internal.h"

#include <stdlib.h>

enum { WARP_LANES = 32, MAX_THREADS = 1024, MAX_PENDING_COPIES = 256, PAIR_BYTES = 16 };

/* Why a thread has stopped. */
typedef enum stop {
    AT_END,
    AT_BLOCK_BARRIER,
    AT_WARP_BARRIER,
    AT_BALLOT,
    AT_SHUFFLE,
    AT_MMA,
    NOT_STOPPED
} stop;

typedef struct pending_copy {
    void *shared;
    const void *global; /* NULL for zeros */
} pending_copy;

typedef struct thread {
    fibre *fibre;
    stop stopped;
    uint32_t pending_count;
} thread;

static struct {
    const kernel_entry *kernel;
    const void *arguments;
    uint32_t index, count, current_thread;
    char *shared;
    size_t shared_bytes;
} block;

static thread threads[MAX_THREADS];
static pending_copy pending_copies[MAX_THREADS][MAX_PENDING_COPIES];

/* Lanes leave their operands in `given` and find the results in `made`. The two are apart because
 * one lane reaches its next operation before the others have read this one's result. */
static struct {
    uint32_t votes;
    double values[WARP_LANES], a[16][16], b[16][8], c[16][8];
} given;
static struct {
    uint32_t votes;
    double values[WARP_LANES], d[16][8];
} made;

/* ---- What a thread can do ---- */

uint32_t thread_index(void) {
    return block.current_thread;
}

uint32_t block_index(void) {
    return block.index;
}

uint32_t block_count(void) {
    return block.count;
}

char *shared_memory(void) {
    return block.shared;
}

static void stop_at(stop place) {
    threads[block.current_thread].stopped = place;
    fibre_yield();
}

void block_barrier(void) {
    stop_at(AT_BLOCK_BARRIER);
}

bool block_any(bool vote) {
    static _Thread_local bool any;
    any = false;
    block_barrier();
    any = any || vote;
    block_barrier();
    const bool result = any;
    block_barrier();
    return result;
}

uint64_t atomic_xor64(uint64_t *word, uint64_t value) {
    return (*word ^= value) ^ value; /* fibres switch only at barriers and warp operations */
}

uint32_t atomic_xor32(uint32_t *word, uint32_t value) {
    return (*word ^= value) ^ value;
}

uint32_t atomic_or32(uint32_t *word, uint32_t value) {
    const uint32_t old = *word;
    *word |= value;
    return old;
}

uint32_t atomic_add32(uint32_t *word, uint32_t value) {
    return (*word += value) - value;
}

uint64_t atomic_add64(uint64_t *word, uint64_t value) {
    return (*word += value) - value;
}

uint64_t atomic_load64(const uint64_t *word) {
    return *word;
}

uint64_t atomic_swap_if64(uint64_t *word, uint64_t expected, uint64_t value) {
    const uint64_t old = *word;
    *word = old == expected ? value : old;
    return old;
}

void shared_xor32_if(uint32_t *word, uint32_t value, bool wanted) {
    if (wanted) {
        *word ^= value;
    }
}

void warp_barrier(void) {
    stop_at(AT_WARP_BARRIER);
}

uint32_t warp_ballot(bool vote) {
    given.votes |= (uint32_t)vote << thread_index() % WARP_LANES;
    stop_at(AT_BALLOT);
    return made.votes;
}

double warp_shuffle_xor(double value, uint32_t lane_mask) {
    insist(lane_mask < WARP_LANES, "a shuffle reaches outside its warp");
    const uint32_t lane = thread_index() % WARP_LANES;
    given.values[lane] = value;
    stop_at(AT_SHUFFLE);
    return made.values[lane ^ lane_mask];
}

uint64_t warp_shuffle_xor_bits(uint64_t value, uint32_t lane_mask) {
    double carrier = 0;
    memcpy(&carrier, &value, sizeof value);
    carrier = warp_shuffle_xor(carrier, lane_mask);
    memcpy(&value, &carrier, sizeof value);
    return value;
}

void warp_mma_16x8x16(double d[4], const double a[8], const double b[4], const double c[4]) {
    const uint32_t g = thread_index() % WARP_LANES / 4;
    const uint32_t t = thread_index() % 4;
    for (uint32_t i = 0; i < 8; i++) {
        given.a[g + 8 * (i % 2)][t + 4 * (i / 2)] = a[i];
    }
    for (uint32_t i = 0; i < 4; i++) {
        given.b[t + 4 * i][g] = b[i];
        given.c[g + 8 * (i / 2)][2 * t + i % 2] = c[i];
    }
    stop_at(AT_MMA);
    for (uint32_t i = 0; i < 4; i++) {
        d[i] = made.d[g + 8 * (i / 2)][2 * t + i % 2];
    }
}

static bool is_shared(const void *pair) {
    const uintptr_t offset = (uintptr_t)pair - (uintptr_t)block.shared;
    return offset < block.shared_bytes && block.shared_bytes - offset >= PAIR_BYTES;
}

static void check_global_pair(const void *pair) {
    insist((uintptr_t)pair % PAIR_BYTES == 0 && !is_shared(pair),
           "a pair is misaligned, or is not in global memory");
}

/* The destination holds NaN until the wait. */
void async_copy16(void *shared, const void *global, bool present) {
    insist((uintptr_t)shared % PAIR_BYTES == 0 && is_shared(shared),
           "an asynchronous copy is misaligned, or goes outside shared memory");
    check_global_pair(global);
    uint32_t *count = &threads[thread_index()].pending_count;
    insist(*count < MAX_PENDING_COPIES, "too many asynchronous copies are in flight");
    pending_copies[thread_index()][(*count)++] = (pending_copy){shared, present ? global : NULL};
    memset(shared, POISON, PAIR_BYTES);
}

void async_copy_wait(void) {
    static const char zeros[PAIR_BYTES];
    for (uint32_t *count = &threads[thread_index()].pending_count; *count > 0; --*count) {
        const pending_copy *copy = &pending_copies[thread_index()][*count - 1];
        memcpy(copy->shared, copy->global ? copy->global : zeros, PAIR_BYTES);
    }
}

void load_constant_pair(const void *global, double *first, double *second) {
    check_global_pair(global);
    *first = ((const double *)global)[0];
    *second = ((const double *)global)[1];
}

void load_constant_words(const void *global, uint32_t words[4]) {
    check_global_pair(global);
    memcpy(words, global, PAIR_BYTES);
}

void store_streaming_pair(void *global, double first, double second) {
    check_global_pair(global);
    ((double *)global)[0] = first;
    ((double *)global)[1] = second;
}

/* ---- Scheduling ---- */

static void thread_body(void) {
    for (;;) {
        block.kernel->run(block.arguments);
        insist(threads[thread_index()].pending_count == 0,
               "a thread ended with asynchronous copies in flight");
        stop_at(AT_END);
    }
}

/* This is most of a tile kernel's time, and touches only the fixed arrays above. */
__attribute__((no_sanitize("address", "undefined"))) static void multiply(void) {
    typedef double row_vector
        __attribute__((vector_size(8 * sizeof(double)), aligned(8), may_alias));
    for (int row = 0; row < 16; row++) {
        row_vector sum = *(const row_vector *)given.c[row];
        for (int k = 0; k < 16; k++) {
            sum += given.a[row][k] * *(const row_vector *)given.b[k];
        }
        *(row_vector *)made.d[row] = sum;
    }
}

static uint32_t in_block_order(uint32_t i, uint32_t count) {
    return block.index % 2 ? count - 1 - i : i;
}

/* Runs a warp until its lanes have ended or wait at the block's barrier. Returns whether any wait.
 */
static bool run_warp(uint32_t first_thread) {
    for (;;) {
        uint32_t stops = 0;
        for (uint32_t i = 0; i < WARP_LANES; i++) {
            block.current_thread = first_thread + in_block_order(i, WARP_LANES);
            thread *lane = &threads[block.current_thread];
            if (lane->stopped != AT_END) {
                fibre_resume(lane->fibre);
            }
            stops |= 1U << lane->stopped;
        }
        if (stops < 1U << AT_WARP_BARRIER) {
            return stops & 1U << AT_BLOCK_BARRIER;
        }
        insist((stops & (stops - 1)) == 0, "a warp operation was not reached by all 32 lanes");
        if (stops == 1U << AT_MMA) {
            multiply();
        } else if (stops == 1U << AT_SHUFFLE) {
            memcpy(made.values, given.values, sizeof made.values);
        } else if (stops == 1U << AT_BALLOT) {
            made.votes = given.votes;
            given.votes = 0;
        }
    }
}

static void run_block(uint32_t thread_count) {
    memset(block.shared, POISON, block.shared_bytes);
    for (uint32_t i = 0; i < thread_count; i++) {
        if (!threads[i].fibre) {
            threads[i].fibre = fibre_create(thread_body);
        }
        threads[i].stopped = NOT_STOPPED;
    }
    const uint32_t warps = thread_count / WARP_LANES;
    for (bool waiting = true; waiting;) {
        waiting = false;
        for (uint32_t i = 0; i < warps; i++) {
            waiting |= run_warp(in_block_order(i, warps) * WARP_LANES);
        }
    }
}

void run_grid(const kernel_entry *kernel, const void *arguments, uint32_t blocks,
              uint32_t threads_per_block, size_t shared_bytes) {
    insist(threads_per_block % WARP_LANES == 0, "a block is not made of whole warps");
    block.kernel = kernel;
    block.arguments = arguments;
    block.count = blocks;
    block.shared_bytes = shared_bytes;
    block.shared = allocate_poisoned(shared_bytes);
    /* Blocks may run in any order, so take one that a kernel's author would not have in mind. */
    for (block.index = blocks; block.index-- > 0;) {
        run_block(threads_per_block);
    }
    free(block.shared);
}
