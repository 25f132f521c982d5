#include "moves.h"

uint64_t pick_qubits(twin *self, uint32_t *qubits, size_t count) {
    uint64_t taken = 0;
    for (size_t j = 0; j < count; j++) {
        const bool focused = (self->focus & ~taken) && random_below(&self->seed, 16);
        const uint64_t allowed = focused ? self->focus & ~taken : ~taken;
        do {
            qubits[j] = random_below(&self->seed, self->num_qubits);
        } while (!(allowed & bit(qubits[j])));
        taken |= bit(qubits[j]);
    }
    return taken;
}

uint32_t pick_qubit(twin *self) {
    uint32_t qubit = 0;
    pick_qubits(self, &qubit, 1);
    return qubit;
}

/* Gates that crowd on a few qubits fuse; scattered gates need many passes. */
static void refocus(twin *self) {
    const uint64_t all = bit(self->num_qubits) - 1, lowest = 7, highest = all ^ (all >> 3);
    const uint64_t window = (uint64_t)15 << random_below(&self->seed, self->num_qubits);
    const uint64_t half = test_random(&self->seed);
    const uint64_t choices[] = {all, all, all, lowest, highest, lowest | highest, window, half};
    self->focus = all & choices[random_below(&self->seed, ARRAY_LENGTH(choices))];
}

void run_program(twin *self, const twin_move *mix, size_t mix_count, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (random_below(&self->seed, 12) == 0) {
            refocus(self);
        }
        self->moves++;
        mix[random_below(&self->seed, mix_count)](self);
    }
}

void check_programs(const twin_move *mix, size_t mix_count, uint64_t seed) {
    prism_context *context = test_context(NULL, 0);
    const uint32_t largest = largest_test_size();
    for (uint32_t n = 1; n <= largest; n++) {
        twin subject = twin_create(context, n, 100 * seed + n);
        /* The largest sizes are slow, so they take the starts in turns. */
        const bool slow = n > (test_on_standin() ? 14 : 16);
        for (uint32_t round = 0; round < (slow ? 1 : START_COUNT); round++) {
            twin_restart(&subject, (twin_start)((seed + n + round) % START_COUNT));
            run_program(&subject, mix, mix_count, program_length(n));
            twin_assert_equal(&subject);
        }
        twin_destroy(&subject);
    }
    prism_context_release(context);
}
