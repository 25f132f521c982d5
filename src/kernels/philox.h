/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw): random words addressed by a key and a counter. */
#ifndef KERNELS_PHILOX_H
#define KERNELS_PHILOX_H

#include "kernels/portable.h"

enum { PHILOX_ROUNDS = 10 };
#define PHILOX_FACTOR_0 0xd2511f53U
#define PHILOX_FACTOR_1 0xcd9e8d57U
#define PHILOX_KEY_STEP_0 0x9e3779b9U
#define PHILOX_KEY_STEP_1 0xbb67ae85U

typedef struct philox_block {
    uint32_t word[4];
} philox_block;

/* The key as each round takes it. In a kernel's arguments, these cost a hot loop nothing. */
typedef struct philox_schedule {
    uint32_t keys[PHILOX_ROUNDS][2];
} philox_schedule;

SHARED_INLINE philox_schedule philox_schedule_for(uint64_t key) {
    philox_schedule rounds;
    for (uint32_t step = 0; step < PHILOX_ROUNDS; step++) {
        rounds.keys[step][0] = (uint32_t)key + step * PHILOX_KEY_STEP_0;
        rounds.keys[step][1] = (uint32_t)(key >> 32) + step * PHILOX_KEY_STEP_1;
    }
    return rounds;
}

/* The counter's four words are those of `low` and then of `high`, least significant first.
 * `high` = 2^64 - 1 is kept for random_key(). */
SHARED_INLINE philox_block philox_by_schedule(const philox_schedule *rounds, uint64_t low,
                                              uint64_t high) {
    philox_block block = {
        {(uint32_t)low, (uint32_t)(low >> 32), (uint32_t)high, (uint32_t)(high >> 32)}};
    for (int step = 0; step < PHILOX_ROUNDS; step++) {
        const uint64_t product0 = (uint64_t)PHILOX_FACTOR_0 * block.word[0];
        const uint64_t product1 = (uint64_t)PHILOX_FACTOR_1 * block.word[2];
        block.word[0] = (uint32_t)(product1 >> 32) ^ block.word[1] ^ rounds->keys[step][0];
        block.word[1] = (uint32_t)product1;
        block.word[2] = (uint32_t)(product0 >> 32) ^ block.word[3] ^ rounds->keys[step][1];
        block.word[3] = (uint32_t)product0;
    }
    return block;
}

SHARED_INLINE philox_block philox(uint64_t key, uint64_t low, uint64_t high) {
    const philox_schedule rounds = philox_schedule_for(key);
    return philox_by_schedule(&rounds, low, high);
}

SHARED_INLINE uint64_t philox_low_half(philox_block block) {
    return block.word[0] | (uint64_t)block.word[1] << 32;
}

SHARED_INLINE uint64_t philox_high_half(philox_block block) {
    return block.word[2] | (uint64_t)block.word[3] << 32;
}

/* A key unrelated to those of every other seed or purpose, and to the words drawn under `seed`.
 * Applied to a key and a number, it gives a child key. */
SHARED_INLINE uint64_t random_key(uint64_t seed, uint64_t purpose) {
    return philox_low_half(philox(seed, purpose, ~(uint64_t)0));
}

#endif
