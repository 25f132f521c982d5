/* Accepted shots and expectations: every call must give what one whole array on the CPU holds. */
#include "context/fixture.h"
#include "context/gpu.h"

#include <math.h>

/* ---- Circuits ---- */

/* Detector 1 is a DISCARD. The values follow measurements 0 and 1, as `values_follow_the_bits`
 * says. */
static const char ROTATED[] =
    "H 0 2\nX_ERROR(0.3) 1 3\nM 0 1\nR_X(0.2) 0\nT 2\nEXP_VAL Z0 X2*Z1 X0\n"
    "MX 2\nM 3\nDETECTOR rec[-2]\nDISCARD rec[-1]\nDETECTOR rec[-3]\n"
    "OBSERVABLE_INCLUDE(0) rec[-4]\n";

static const struct {
    const char *text;
    prism_record_kind record;
} CIRCUITS[] = {
    {"REPEAT 70 {\nX_ERROR(0.2) 0\nMR 0\nDETECTOR rec[-1]\n}\nOBSERVABLE_INCLUDE(0) rec[-1]",
     PRISM_SAMPLE_DETECTORS},
    {"X_ERROR(1) 0\nM 0\nDETECTOR rec[-1]", PRISM_SAMPLE_DETECTORS}, /* the mask accepts none */
    {"H 0", PRISM_SAMPLE_MEASUREMENTS},
    {"X_ERROR(0.4) 0 1\nM 0 1\nDETECTOR rec[-1]\nDISCARD rec[-2]\nOBSERVABLE_INCLUDE(0) rec[-1]",
     PRISM_SAMPLE_EVERYTHING},
    {ROTATED, PRISM_SAMPLE_EVERYTHING},
    {ROTATED, PRISM_SAMPLE_DETECTORS},
    {ROTATED, PRISM_SAMPLE_MEASUREMENTS},
    {"RX 0\nT 0\nZ_ERROR(0.5) 0\nEXP_VAL X0 Y0", PRISM_SAMPLE_MEASUREMENTS}, /* has no bits */
};

/* Detectors 0, 33 and 69, and bits past the last detector, which mean nothing. */
static const uint8_t MASK[9] = {1, 0, 0, 0, 2, 0, 0, 0, 0xe0};

static prism_sampler *compile(prism_context *context, const char *text, prism_record_kind record) {
    prism_circuit *circuit = NULL;
    prism_sampler *sampler = NULL;
    ASSERT_OK(prism_circuit_parse(text, strlen(text), NULL, &circuit));
    ASSERT_OK(prism_sampler_compile(context, circuit, &(prism_compile_options){.record = record},
                                    &sampler));
    prism_circuit_destroy(circuit);
    return sampler;
}

static bool bit_of(const uint8_t *bytes, uint64_t index) {
    return bytes && bytes[index / 8] >> index % 8 & 1;
}

/* ---- The truth ---- */

enum { ROW_BYTES = 12 };

static struct {
    prism_context *context;
    prism_sampler *sampler;
    const prism_sampler_info *info;
    prism_shots shots;
    uint8_t *rows;
    double *values;
} whole;

static void draw_whole(const char *text, prism_record_kind record, uint64_t shots) {
    prism_context *plain = CONTEXT_WITH({"PRISM_GPU_MODE", "off"}, {"PRISM_THREADS", "1"});
    prism_sampler *sampler = compile(plain, text, record);
    whole.context = CONTEXT_WITH({"PRISM_THREADS", "3"});
    whole.sampler = compile(whole.context, text, record);
    whole.info = prism_sampler_get_info(whole.sampler);
    whole.shots = (prism_shots){.shots = shots, .first_shot = (UINT64_C(1) << 32) - 77, .seed = 4};
    ASSERT_OK(ALLOCATE(&whole.rows, shots * ROW_BYTES));
    ASSERT_OK(ALLOCATE(&whole.values, shots * whole.info->num_expectations));
    ASSERT_OK(prism_sampler_sample_with_expectations(sampler, &whole.shots, PRISM_SHOT_MAJOR,
                                                     whole.rows, ROW_BYTES, whole.values));
    prism_sampler_destroy(sampler);
    prism_context_release(plain);
}

static void draw_circuit(size_t index) {
    draw_whole(CIRCUITS[index].text, CIRCUITS[index].record, test_on_standin() ? 333 : 3333);
}

static void free_whole(void) {
    prism_sampler_destroy(whole.sampler);
    prism_context_release(whole.context);
    free(whole.rows);
    free(whole.values);
}

static bool is_accepted(uint64_t index, const uint8_t *mask) {
    for (uint64_t detector = 0; detector < whole.info->num_detectors; detector++) {
        if (bit_of(whole.rows + index * ROW_BYTES, detector) &&
            (bit_of(mask, detector) || bit_of(whole.info->always_postselected, detector))) {
            return false;
        }
    }
    return true;
}

/* Whether shot `place` of `bits` is shot `index` of the whole. */
static bool is_same_shot(const prism_shot_bits *bits, prism_bit_layout layout, uint64_t place,
                         uint64_t index) {
    bool same = true;
    for (uint64_t output = 0; output < whole.info->num_outputs; output++) {
        const bool bit = layout == PRISM_SHOT_MAJOR
                             ? bit_of(bits->data + place * bits->stride, output)
                             : bit_of(bits->data + output * bits->stride, place);
        same &= bit == bit_of(whole.rows + index * ROW_BYTES, output);
    }
    const uint64_t values = bits->expectations ? whole.info->num_expectations : 0;
    for (uint64_t i = 0; i < values; i++) {
        same &=
            fabs(bits->expectations[place * values + i] - whole.values[index * values + i]) < 1e-12;
    }
    return same;
}

static void assert_every_shot(const prism_shot_bits *bits, prism_bit_layout layout) {
    ck_assert((bits->expectations != NULL) ==
              (whole.info->num_expectations > 0 && !whole.shots.skip_expectations));
    ck_assert_ptr_null(bits->shot_numbers);
    bool same = true;
    for (uint64_t i = 0; i < bits->shots; i++) {
        same &= is_same_shot(bits, layout, i, bits->first_shot - whole.shots.first_shot + i);
    }
    ck_assert(same);
}

/* ---- Accepted shots ---- */

typedef struct receiver {
    const uint8_t *mask;
    prism_bit_layout layout;
    uint64_t next, received; /* the index in the whole after the last shot, and how many came */
    uint64_t longest;
} receiver;

static bool receive_accepted(void *user, const prism_shot_bits *chunk) {
    receiver *state = user;
    ck_assert(chunk->shots > 0 && chunk->first_shot == chunk->shot_numbers[0]);
    ck_assert((chunk->expectations != NULL) ==
              (whole.info->num_expectations > 0 && !whole.shots.skip_expectations));
    bool right = true;
    for (uint64_t i = 0; right && i < chunk->shots; i++) {
        const uint64_t index = chunk->shot_numbers[i] - whole.shots.first_shot;
        right = index >= state->next && index < whole.shots.shots &&
                is_accepted(index, state->mask) && is_same_shot(chunk, PRISM_SHOT_MAJOR, i, index);
        state->next = index + 1;
    }
    ck_assert(right);
    state->received += chunk->shots;
    return true;
}

static void assert_accepted(const uint8_t *mask) {
    uint64_t accepted = 0, errors = 0, ones[1] = {0};
    for (uint64_t i = 0; i < whole.shots.shots; i++) {
        accepted += is_accepted(i, mask);
        errors += is_accepted(i, mask) && whole.info->num_observables > 0 &&
                  bit_of(whole.rows + i * ROW_BYTES, whole.info->num_detectors);
    }
    receiver state = {.mask = mask};
    ASSERT_OK(
        prism_sampler_stream_accepted(whole.sampler, &whole.shots, mask, receive_accepted, &state));
    ck_assert_uint_eq(state.received, accepted);
    prism_tally tally;
    ASSERT_OK(prism_sampler_count(
        whole.sampler, &whole.shots,
        &(prism_count_options){.postselect = mask, .observable_ones = ones}, &tally));
    ck_assert_uint_eq(tally.accepted, accepted);
    ck_assert_uint_eq(tally.logical_errors, errors);
    ck_assert_uint_eq(ones[0], errors);
}

START_TEST(the_accepted_shots_are_streamed_and_counted) {
    draw_circuit((size_t)_i);
    assert_accepted(NULL);
    assert_accepted(MASK);
    whole.shots.chunk_shots = test_on_standin() ? 128 : 7;
    assert_accepted(MASK);
    whole.shots.chunk_shots = 0;
    whole.shots.skip_expectations = true;
    assert_accepted(MASK);
    whole.shots.shots = 0;
    assert_accepted(MASK);
}
END_TEST

/* More than the sieve holds at once, and enough to share among threads. */
START_TEST(long_chunks_are_sifted_in_order) {
    draw_whole("X_ERROR(0.1) 0\nM 0\nDETECTOR rec[-1]", PRISM_SAMPLE_DETECTORS, 2500000);
    assert_accepted(MASK);
}
END_TEST

static bool refuse_chunk(void *calls, const prism_shot_bits *chunk) {
    (void)chunk;
    ++*(int *)calls;
    return false;
}

START_TEST(a_stream_of_accepted_shots_can_fail_and_go_on) {
    draw_circuit(0);
    whole.shots.chunk_shots = 64;
    int calls = 0;
    ASSERT_FAILS(
        prism_sampler_stream_accepted(whole.sampler, &whole.shots, MASK, refuse_chunk, &calls),
        PRISM_ERROR_CANCELLED, "cancelled");
    ASSERT_FAILS(prism_sampler_stream_accepted(whole.sampler, &whole.shots, MASK, NULL, NULL),
                 PRISM_ERROR_ARGUMENT, "callback");
    ASSERT_FAILS(prism_sampler_stream_accepted(whole.sampler, &(prism_shots){.shots = UINT64_MAX},
                                               MASK, refuse_chunk, &calls),
                 PRISM_ERROR_ARGUMENT, "2^53");
    ck_assert_int_eq(calls, 1);
    assert_accepted(MASK);
}
END_TEST

START_TEST(the_cpu_takes_over_without_losing_or_repeating_a_shot) {
    draw_whole(ROTATED, PRISM_SAMPLE_EVERYTHING, 333);
    whole.shots.chunk_shots = 64;
    prism_context *eager =
        CONTEXT_WITH({"PRISM_GPU_MODE", "auto"}, {"PRISM_GPU_DENSE_MIN_WORK", "1"});
    ASSERT_OK(prism_context_start_gpu(eager));
    uint64_t nth = 0;
    do {
        prism_sampler_destroy(whole.sampler);
        whole.sampler = compile(eager, ROTATED, PRISM_SAMPLE_EVERYTHING);
        whole.info = prism_sampler_get_info(whole.sampler);
        test_standin()->fail_allocation = ++nth;
        assert_accepted(MASK);
    } while (test_standin()->fail_allocation == 0);
    ck_assert_uint_gt(nth, 8);
    prism_context_release(eager);
}
END_TEST

/* ---- Expectations ---- */

START_TEST(values_follow_the_bits) {
    draw_whole(ROTATED, PRISM_SAMPLE_EVERYTHING, 200);
    ck_assert_uint_eq(whole.info->num_expectations, 3);
    ck_assert_uint_eq(whole.info->always_postselected[0] & 7, 2);
    for (uint64_t i = 0; i < whole.shots.shots; i++) {
        const uint8_t *row = whole.rows + i * ROW_BYTES;
        const double *values = whole.values + 3 * i;
        ck_assert_double_eq_tol(values[0], (bit_of(row, 4) ? -1 : 1) * cos(0.2 * M_PI), 1e-12);
        ck_assert_double_eq_tol(values[1], (bit_of(row, 5) ? -1 : 1) * M_SQRT1_2, 1e-12);
        ck_assert_double_eq_tol(values[2], 0, 1e-12);
    }
}
END_TEST

static bool receive_every_shot(void *user, const prism_shot_bits *chunk) {
    receiver *state = user;
    ck_assert_uint_eq(chunk->first_shot, whole.shots.first_shot + state->received);
    assert_every_shot(chunk, state->layout);
    state->received += chunk->shots;
    state->longest = chunk->shots > state->longest ? chunk->shots : state->longest;
    return true;
}

static uint64_t assert_streamed(prism_bit_layout layout) {
    receiver state = {.layout = layout};
    ASSERT_OK(
        prism_sampler_stream(whole.sampler, &whole.shots, layout, receive_every_shot, &state));
    ck_assert_uint_eq(state.received, whole.shots.shots);
    return state.longest;
}

static void assert_left_on_device(prism_bit_layout layout, size_t rows, uint8_t *data,
                                  double *values) {
    prism_shot_bits bits;
    gpu_stream *stream = NULL;
    ASSERT_OK(prism_sampler_sample_on_device(whole.sampler, &whole.shots, layout, &bits));
    ASSERT_OK(gpu_stream_acquire(whole.context, &stream));
    ASSERT_OK(gpu_download(stream, data, bits.data, rows * bits.stride));
    bits.data = data;
    if (bits.expectations) {
        ASSERT_OK(gpu_download(stream, values, bits.expectations,
                               bits.shots * whole.info->num_expectations * sizeof *values));
        bits.expectations = values;
    }
    gpu_stream_release(stream);
    assert_every_shot(&bits, layout);
}

static void assert_arrays(prism_bit_layout layout) {
    const uint64_t shots = whole.shots.shots, outputs = whole.info->num_outputs;
    const size_t rows = layout == PRISM_SHOT_MAJOR ? shots : outputs;
    const size_t stride = ((layout == PRISM_SHOT_MAJOR ? outputs : shots) + 255) / 256 * 32;
    const uint64_t num_values =
        whole.shots.skip_expectations ? 0 : shots * whole.info->num_expectations;
    uint8_t *data = NULL;
    double *values = NULL;
    ASSERT_OK(ALLOCATE(&data, rows * stride));
    if (num_values > 0) {
        ASSERT_OK(ALLOCATE(&values, num_values));
    }
    ASSERT_OK(prism_sampler_sample_with_expectations(whole.sampler, &whole.shots, layout, data,
                                                     stride, values));
    assert_every_shot(&(prism_shot_bits){data, stride, whole.shots.first_shot, shots, values, NULL},
                      layout);
    if (test_on_standin() || test_on_real_gpu()) {
        assert_left_on_device(layout, rows, data, values);
    }
    free(data);
    free(values);
}

START_TEST(the_other_calls_give_every_shot_with_its_values) {
    draw_circuit((size_t)_i);
    for (int variant = 0; variant < 3; variant++) {
        whole.shots.chunk_shots = variant == 1 ? 128 : 0;
        whole.shots.skip_expectations = variant == 2;
        for (prism_bit_layout layout = PRISM_SHOT_MAJOR; layout <= PRISM_OUTPUT_MAJOR; layout++) {
            assert_streamed(layout);
            assert_arrays(layout);
        }
    }
}
END_TEST

/* Rows of whole words, and whole tiles of an output's row, are drawn in place. */
START_TEST(values_are_drawn_in_place) {
    draw_whole("REPEAT 32 {\nH 0\nM 0\n}\nR_X(0.3) 0\nEXP_VAL Z0 Y0", PRISM_SAMPLE_MEASUREMENTS,
               4099);
    whole.shots.chunk_shots = 1024;
    assert_arrays(_i ? PRISM_OUTPUT_MAJOR : PRISM_SHOT_MAJOR);
}
END_TEST

START_TEST(a_chunk_is_sized_with_its_values) {
    draw_whole("RX 0\nT 0\nZ_ERROR(0.5) 0\nREPEAT 500 {\nEXP_VAL X0\n}", PRISM_SAMPLE_MEASUREMENTS,
               5000);
    ck_assert_uint_le(assert_streamed(PRISM_SHOT_MAJOR) * 500 * sizeof(double), 16 << 20);
    ASSERT_FAILS(prism_sampler_sample_with_expectations(whole.sampler,
                                                        &(prism_shots){.shots = UINT64_C(1) << 52},
                                                        PRISM_SHOT_MAJOR, NULL, 0, whole.values),
                 PRISM_ERROR_ARGUMENT, "no array holds");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("postselection");
    tcase_add_checked_fixture(tests, NULL, free_whole);
    tcase_add_loop_test(tests, the_accepted_shots_are_streamed_and_counted, 0,
                        ARRAY_LENGTH(CIRCUITS));
    tcase_add_test(tests, a_stream_of_accepted_shots_can_fail_and_go_on);
    tcase_add_test(tests, values_follow_the_bits);
    tcase_add_loop_test(tests, the_other_calls_give_every_shot_with_its_values, 0,
                        ARRAY_LENGTH(CIRCUITS));
    tcase_add_loop_test(tests, values_are_drawn_in_place, 0, 2);
    if (test_on_standin()) {
        tcase_add_test(tests, the_cpu_takes_over_without_losing_or_repeating_a_shot);
    } else {
        tcase_add_test(tests, long_chunks_are_sifted_in_order);
        tcase_add_test(tests, a_chunk_is_sized_with_its_values);
    }
    Suite *suite = suite_create("postselection");
    suite_add_tcase(suite, tests);
    return suite;
}
