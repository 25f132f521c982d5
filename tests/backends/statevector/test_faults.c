/* Each of the stand-in GPU's allocations, launches and other calls fails in turn. */
#include "backends/statevector/branching.h"
#include "context/footprint.h"
#include "layers.h"
#include "support/error.h"
#include "twin.h"

#include <stdlib.h>

enum { QUBITS = 13 };

typedef struct job {
    prism_statevector *state;
    statevector_snapshot *snapshot;
    bool running_gates, taking_snapshot;
    prism_complex amplitudes[1 << QUBITS];
} job;

static prism_status run_gates(job *self, uint64_t seed) {
    self->running_gates = true;
    TRY(apply_layers(self->state, 2, seed));
    TRY(prism_statevector_synchronize(self->state));
    self->running_gates = false;
    return PRISM_OK;
}

static prism_status branch(job *self) {
    double weights[2];
    TRY(statevector_weights(self->state, 1, weights));
    self->taking_snapshot = true;
    TRY(statevector_snapshot_take(self->state, 1, true, weights[1], &self->snapshot));
    self->taking_snapshot = false;
    TRY(statevector_project(self->state, 1, false, weights[0]));
    return statevector_snapshot_restore(self->state, self->snapshot);
}

static prism_status run_job(job *self) {
    static const uint32_t SAMPLED[] = {12, 3, 0, 7, 8, 1};
    TRY(run_gates(self, 1));
    TRY(branch(self));
    prism_count *counts = NULL;
    size_t size = 0;
    TRY(prism_statevector_sample(self->state, SAMPLED, ARRAY_LENGTH(SAMPLED), 100, 1, &counts,
                                 &size));
    prism_counts_free(counts);
    TRY(prism_statevector_export(self->state, 0, bit(QUBITS), self->amplitudes));
    TRY(prism_statevector_import(self->state, self->amplitudes, bit(QUBITS)));
    TRY(run_gates(self, 2));
    return prism_statevector_export(self->state, 0, bit(QUBITS), self->amplitudes);
}

static void drop_snapshot(job *self) {
    if (self->snapshot) {
        statevector_snapshot_free(self->state, self->snapshot);
    }
    self->snapshot = NULL;
}

/* A state that claims to be usable must at least be whole. */
static void assert_usable_or_broken(const job *self, prism_status failure) {
    double norm = 0;
    const prism_status status = prism_statevector_norm_squared(self->state, &norm);
    if (self->running_gates) {
        ck_assert_int_eq(status, PRISM_ERROR_BROKEN);
    }
    if (self->taking_snapshot && failure == PRISM_ERROR_MEMORY) {
        ck_assert_int_eq(status, PRISM_OK);
    }
    if (status == PRISM_OK) {
        ck_assert_double_eq_tol(norm, 1, TOLERANCE);
    } else {
        ck_assert_int_eq(prism_statevector_apply_cx(self->state, 0, 1), PRISM_ERROR_BROKEN);
    }
}

/* Returns whether the fault was reached. `*self` ends with the result of a whole run, if any. */
static bool run_with_fault(job *self, uint64_t *countdown, uint64_t position) {
    prism_context *context = test_context(NULL, 0);
    ASSERT_OK(prism_context_start_gpu(context));
    *countdown = position;
    prism_status status = prism_statevector_create(context, QUBITS, &self->state);
    if (status == PRISM_OK) {
        status = run_job(self);
    }
    const bool reached = position != 0 && *countdown == 0;
    *countdown = 0;

    /* The wait before a free has no way to report, so it may fail unseen if the result is right. */
    const bool absorbed = status == PRISM_OK && countdown == &test_standin()->fail_call;
    if (reached && !absorbed) {
        const bool routed_away = !self->state && status == PRISM_ERROR_NO_GPU;
        ck_assert_msg(status == PRISM_ERROR_MEMORY || status == PRISM_ERROR_DEVICE || routed_away,
                      "fault %llu gave status %d", (unsigned long long)position, status);
        if (self->state) {
            assert_usable_or_broken(self, status);
        } else {
            ASSERT_OK(prism_statevector_create(context, QUBITS, &self->state));
        }
        drop_snapshot(self);
        ASSERT_OK(prism_statevector_clear(self->state));
        status = run_job(self);
    }
    ASSERT_OK(status);
    drop_snapshot(self);
    prism_statevector_destroy(self->state);
    prism_context_release(context);
    ck_assert_uint_eq(test_standin()->live_allocations, 0);
    ck_assert_uint_eq(test_standin()->live_handles, 0);
    return reached;
}

static void fail_each_in_turn(uint64_t *countdown) {
    job *sound = allocate_or_fail(1, sizeof *sound), *faulty = allocate_or_fail(1, sizeof *faulty);
    run_with_fault(sound, countdown, 0);
    uint64_t position = 0;
    for (bool reached = true; reached;) {
        memset(faulty, 0, sizeof *faulty);
        reached = run_with_fault(faulty, countdown, ++position);
        ck_assert_uint_eq(count_differences(faulty->amplitudes, sound->amplitudes, QUBITS), 0);
    }
    ck_assert_uint_gt(position, 2);
    free(faulty);
    free(sound);
}

START_TEST(allocations) {
    fail_each_in_turn(&test_standin()->fail_allocation);
}
END_TEST

START_TEST(launches) {
    fail_each_in_turn(&test_standin()->fail_launch);
}
END_TEST

START_TEST(other_calls) {
    fail_each_in_turn(&test_standin()->fail_call);
}
END_TEST

START_TEST(a_crashed_kernel_never_gives_a_result) {
    prism_context *context = test_context(NULL, 0);
    prism_statevector *state = NULL;
    ASSERT_OK(prism_statevector_create(context, QUBITS, &state));
    ASSERT_OK(apply_layers(state, 2, 1));
    test_standin()->crash_launch = 1;
    ck_assert_int_eq(prism_statevector_synchronize(state), PRISM_ERROR_DEVICE);
    double norm = 0;
    ck_assert_int_eq(prism_statevector_norm_squared(state, &norm), PRISM_ERROR_BROKEN);
    prism_statevector_destroy(state);
    prism_context_release(context);
}
END_TEST

/* At 20 qubits the tree and the staging buffer are both at their largest beside the state. */
START_TEST(a_state_that_just_fits_can_be_read) {
    enum { WIDTH = 20 };
    test_standin()->memory_bytes = (size_t)ceil(footprint_statevector(WIDTH));
    prism_statevector *state = NULL;
    ASSERT_OK(prism_statevector_create(NULL, WIDTH, &state));
    prism_complex *amplitudes = allocate_or_fail(bit(WIDTH), sizeof *amplitudes);
    amplitudes[5].re = 1;
    ASSERT_OK(prism_statevector_import(state, amplitudes, bit(WIDTH)));
    uint32_t qubits[WIDTH];
    for (uint32_t j = 0; j < WIDTH; j++) {
        qubits[j] = j;
    }
    prism_count *counts = NULL;
    size_t size = 0;
    ASSERT_OK(prism_statevector_sample(state, qubits, WIDTH, 20000, 1, &counts, &size));
    ck_assert_uint_eq(counts[0].outcome, 5);
    ASSERT_OK(prism_statevector_export(state, 0, bit(WIDTH), amplitudes));
    prism_counts_free(counts);
    free(amplitudes);
    prism_statevector_destroy(state);
}
END_TEST

START_TEST(snapshots_leave_the_room_for_reading) {
    enum { EXTRA_BYTES = 8 << 20 };
    test_standin()->memory_bytes = (size_t)footprint_statevector(QUBITS) + EXTRA_BYTES;
    prism_statevector *state = NULL;
    ASSERT_OK(prism_statevector_create(NULL, QUBITS, &state));
    uint64_t spare = 0;
    ASSERT_OK(statevector_spare_memory(state, &spare));
    ck_assert(spare > EXTRA_BYTES / 2 && spare <= EXTRA_BYTES);
    prism_statevector_destroy(state);
}
END_TEST

/* As when another thread or process takes the memory between the check and the allocation. */
START_TEST(auto_falls_back_when_the_allocation_fails) {
    const prism_setting automatic[] = {{"PRISM_GPU_MODE", "auto"}, {"PRISM_GPU_MIN_QUBITS", "1"}};
    for (uint64_t failing = 1; failing <= 3; failing++) {
        prism_context *context = test_context(automatic, ARRAY_LENGTH(automatic));
        test_standin()->fail_allocation = failing;
        prism_statevector *state = NULL;
        ASSERT_OK(prism_statevector_create(context, QUBITS, &state));
        ck_assert_int_eq(prism_statevector_device(state), PRISM_DEVICE_CPU);
        ck_assert_ptr_nonnull(strstr(prism_statevector_reason(state), "memory"));
        ck_assert_uint_eq(test_standin()->live_allocations, 0);
        prism_statevector_destroy(state);
        prism_context_release(context);
    }
}
END_TEST

Suite *test_suite(void) {
    if (!test_on_standin()) {
        test_skip("only the stand-in GPU can fail on request");
    }
    return suite_of(
        "statevector faults",
        (const TTest *[]){allocations, launches, other_calls, a_crashed_kernel_never_gives_a_result,
                          a_state_that_just_fits_can_be_read, snapshots_leave_the_room_for_reading,
                          auto_falls_back_when_the_allocation_fails, NULL});
}
