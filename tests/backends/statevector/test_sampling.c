/* Counts against the reference's probabilities, and their independence of device and threads. */
#include "fit.h"
#include "moves.h"

#include <math.h>
#include <stdlib.h>

typedef struct histogram {
    prism_count *counts;
    size_t size;
} histogram;

static histogram sample(const twin *self, const uint32_t *qubits, size_t count, uint64_t shots,
                        uint64_t seed) {
    histogram drawn = {NULL, SIZE_MAX};
    ASSERT_OK(prism_statevector_sample(self->state, qubits, count, shots, seed, &drawn.counts,
                                       &drawn.size));
    return drawn;
}

/* Frees both. */
static bool consume_equal(histogram a, histogram b) {
    const bool equal = a.size == b.size && !memcmp(a.counts, b.counts, a.size * sizeof *a.counts);
    prism_counts_free(a.counts);
    prism_counts_free(b.counts);
    return equal;
}

static void assert_fit(const twin *self, const double *observed, const double *means, size_t size) {
    const pearson_fit fit = pearson_test(observed, means, size);
    ck_assert_msg(fit.is_plausible,
                  "%u qubits, move %zu: chi-squared is %g with %g degrees of freedom",
                  self->num_qubits, self->moves, fit.statistic, fit.freedom);
}

static void check_counts(twin *self, const uint32_t *qubits, size_t count, uint64_t shots) {
    const size_t outcomes = (size_t)1 << count;
    double *means = allocate_or_fail(outcomes, sizeof *means);
    double *observed = allocate_or_fail(outcomes, sizeof *observed);
    const double scale = (double)shots / reference_weight(&self->expected, NO_CONTROLS);
    for (uint64_t i = 0; i < self->expected.size; i++) {
        means[gather_bits(i, qubits, count)] += scale * weight_of(self->expected.amplitudes[i]);
    }

    const histogram drawn = sample(self, qubits, count, shots, test_random(&self->seed));
    uint64_t total = 0;
    for (size_t i = 0; i < drawn.size; i++) {
        const prism_count entry = drawn.counts[i];
        const bool ascending = i == 0 || entry.outcome > drawn.counts[i - 1].outcome;
        if (!ascending || !entry.count || entry.outcome >= outcomes ||
            means[entry.outcome] < 1e-12) {
            ck_abort_msg("%u qubits, move %zu: entry %zu is out of order, empty or impossible",
                         self->num_qubits, self->moves, i);
        }
        observed[entry.outcome] = (double)entry.count;
        total += entry.count;
    }
    ck_assert_uint_eq(total, shots);
    if (shots) {
        assert_fit(self, observed, means, outcomes);
    }
    prism_counts_free(drawn.counts);
    free(observed);
    free(means);
}

static const twin_move MIX[] = {move_any_gate,   move_any_gate,   move_one_qubit,
                                move_two_qubits, move_two_qubits, move_cx,
                                move_swap,       move_x,          move_measure};

static void check_sampling(prism_context *context, uint32_t n, twin_start start) {
    const uint64_t trillion = 1000000000000;
    twin subject = twin_create(context, n, 10 * n + start);
    twin_restart(&subject, start);
    const size_t some = 1 + random_below(&subject.seed, n);
    const struct {
        size_t width;
        uint64_t shots;
    } draws[] = {{n, 20000},
                 {some, trillion},
                 {n, 1},
                 {some, 0},
                 {1, bit(53)},
                 {(n + 1) / 2, 3000},
                 {n, n > 12 ? 1000000 : trillion}};
    for (size_t i = 0; i < ARRAY_LENGTH(draws); i++) {
        run_program(&subject, MIX, ARRAY_LENGTH(MIX), i ? 3 : 15);
        uint32_t qubits[64];
        pick_qubits(&subject, qubits, draws[i].width);
        for (uint32_t j = 0; j < n && i == 0; j++) {
            qubits[j] = j;
        }
        check_counts(&subject, qubits, draws[i].width, draws[i].shots);
    }
    twin_assert_equal(&subject);
    twin_destroy(&subject);
}

START_TEST(counts_fit_the_probabilities) {
    prism_context *context = test_context(NULL, 0);
    for (uint32_t n = 1; n <= 9; n++) {
        for (int start = 0; start < START_COUNT; start++) {
            check_sampling(context, n, (twin_start)start);
        }
    }
    check_sampling(context, 12, START_ZERO);
    check_sampling(context, largest_test_size() - 2, START_PARTLY_TOUCHED);
    check_sampling(context, largest_test_size(), START_IMPORTED);
    prism_context_release(context);
}
END_TEST

START_TEST(sparse_states) {
    prism_context *context = test_context(NULL, 0);
    const uint32_t n = largest_test_size();
    twin subject = twin_create(context, n, 1);
    uint32_t qubits[64];
    pick_qubits(&subject, qubits, n);
    check_counts(&subject, qubits, n, 1000);

    /* Two outcomes among many zeros; then one of them has a probability of only 1e-12. */
    twin_shaped(&subject, qubits[0], SHAPE_HADAMARDS);
    for (uint32_t i = 1; i < n; i++) {
        twin_cx(&subject, qubits[i - 1], qubits[i]);
    }
    twin_x(&subject, 3);
    check_counts(&subject, qubits, n, bit(53));
    check_counts(&subject, qubits + 2, 3, 1000);
    twin_phase(&subject, (prism_controls){.ones = bit(n - 1)}, 1e-6);
    check_counts(&subject, qubits, n, bit(53));
    twin_destroy(&subject);
    prism_context_release(context);
}
END_TEST

static twin prepare(prism_context *context, uint32_t n, twin_start start) {
    twin subject = twin_create(context, n, n);
    twin_restart(&subject, start);
    run_program(&subject, MIX, ARRAY_LENGTH(MIX), program_length(n));
    prism_context_release(context);
    return subject;
}

static void check_same_as_plain_cpu(uint32_t n, twin_start start) {
    static const prism_setting PLAIN[] = {
        {"PRISM_GPU_MODE", "off"}, {"PRISM_CPU_ISA", "baseline"}, {"PRISM_THREADS", "1"}};
    twin plain = prepare(test_context(PLAIN, ARRAY_LENGTH(PLAIN)), n, start);
    twin subject = prepare(test_context(&(prism_setting){"PRISM_THREADS", "3"}, 1), n, start);
    ck_assert_int_eq(prism_statevector_device(plain.state), PRISM_DEVICE_CPU);

    const size_t widths[] = {n, (n + 1) / 2, n, 1};
    for (size_t i = 0; i < ARRAY_LENGTH(widths); i++) {
        uint32_t qubits[64];
        pick_qubits(&subject, qubits, widths[i]);
        const uint64_t shots = i < 2 ? 50000 : 100;
        ck_assert_msg(consume_equal(sample(&plain, qubits, widths[i], shots, i),
                                    sample(&subject, qubits, widths[i], shots, i)),
                      "%u qubits, %zu of them sampled: the counts differ", n, widths[i]);
    }
    twin_destroy(&subject);
    twin_destroy(&plain);
}

START_TEST(counts_depend_on_the_seed_and_not_the_device) {
    prism_context *context = test_context(NULL, 0);
    twin subject = twin_create(context, 8, 1);
    twin_restart(&subject, START_IMPORTED);
    const uint32_t qubits[] = {7, 0, 3, 2, 5};
    ck_assert(
        consume_equal(sample(&subject, qubits, 5, 999, 1), sample(&subject, qubits, 5, 999, 1)));
    ck_assert(
        !consume_equal(sample(&subject, qubits, 5, 999, 1), sample(&subject, qubits, 5, 999, 2)));
    ck_assert(!consume_equal(sample(&subject, qubits, 5, 999, 0),
                             sample(&subject, qubits, 5, 999, bit(32))));

    check_same_as_plain_cpu(3, START_ZERO);
    check_same_as_plain_cpu(9, START_BASIS);
    check_same_as_plain_cpu(13, START_IMPORTED);
    check_same_as_plain_cpu(largest_test_size() - 1, START_IMPORTED);
    check_same_as_plain_cpu(largest_test_size(), START_PARTLY_TOUCHED);
    twin_destroy(&subject);
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("statevector sampling",
                    (const TTest *[]){counts_fit_the_probabilities, sparse_states,
                                      counts_depend_on_the_seed_and_not_the_device, NULL});
}
