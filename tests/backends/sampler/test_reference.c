/* The noiseless run, its loops that are copied instead of run, and raw parities. */
#include "backends/sampler/reference.h"
#include "harness/harness.h"

#include <stdio.h>

static const prism_compile_options MEASUREMENTS = {0};
static const prism_compile_options PARITIES = {.record = PRISM_SAMPLE_DETECTORS,
                                               .reference_kind = PRISM_REFERENCE_NONE};

typedef struct bit_string {
    uint64_t *words;
    uint64_t length;
} bit_string;

static prism_status try_reference(const char *text, const prism_compile_options *options,
                                  bit_string *bits) {
    prism_circuit *circuit = NULL;
    ASSERT_OK(prism_circuit_parse(text, strlen(text), "test.stim", &circuit));
    prism_context *context = test_context(NULL, 0);
    bits->length = reference_length(circuit, options->record);
    const prism_status status = reference_make(context, circuit, options, &bits->words);
    prism_context_release(context);
    prism_circuit_destroy(circuit);
    return status;
}

static bit_string reference_of(const char *text, const prism_compile_options *options) {
    bit_string bits = {0};
    ASSERT_OK(try_reference(text, options, &bits));
    return bits;
}

static unsigned bit(bit_string bits, uint64_t index) {
    return bits.words[index / 64] >> index % 64 & 1;
}

static const uint8_t GIVEN[] = {0xfd};
static const prism_compile_options GIVEN_PARITIES = {.record = PRISM_SAMPLE_DETECTORS,
                                                     .reference_kind = PRISM_REFERENCE_GIVEN,
                                                     .reference = GIVEN,
                                                     .reference_bits = 3};

static const struct {
    const char *text;
    const prism_compile_options *options;
    const char *bits;
} KNOWN[] = {
    {"H 0 1 2 3 4 5\nM 0 1 2 3 4 !5", &MEASUREMENTS, "000001"},
    {"X 16000000\nCX 16000000 7\nM 7 3", &MEASUREMENTS, "10"},
    {"X_ERROR(1) 0\nE(1) X0\nHERALDED_ERASE(1) 0\nCX sweep[0] 0\nM(1) 0", &MEASUREMENTS, "00"},
    {"MPAD 1\nCX rec[-1] 0\nMR 0 0\nH 1\nCX 1 2\nMPP Y1*Y2", &MEASUREMENTS, "1101"},
    {"REPEAT 100000000001 {\nX 0\n}\nM 0", &MEASUREMENTS, "1"},
    {"REPEAT 100000 {\nREPEAT 100000 {\nC_XYZ 0\n}\n}\nZ 0\nMX 0", &MEASUREMENTS, "1"},
    {"X 0\nM 0 1\nDETECTOR rec[-2]\nDETECTOR rec[-1]\nOBSERVABLE_INCLUDE(1) rec[-2]", &PARITIES,
     "1001"},
    {"MPAD 1\nREPEAT 100000000001 {\nOBSERVABLE_INCLUDE(0) rec[-1]\n}", &PARITIES, "1"},
    {"REPEAT 3 {\nX 0\nM 0\nDETECTOR rec[-1]\n}", &GIVEN_PARITIES, "000"},
};

START_TEST(known_references) {
    const bit_string bits = reference_of(KNOWN[_i].text, KNOWN[_i].options);
    ck_assert_uint_eq(bits.length, strlen(KNOWN[_i].bits));
    for (uint64_t i = 0; i < bits.length; i++) {
        ck_assert_int_eq('0' + (int)bit(bits, i), KNOWN[_i].bits[i]);
    }
    free(bits.words);
}
END_TEST

START_TEST(a_pauli_observable_has_no_raw_parity) {
    bit_string bits = {0};
    ASSERT_FAILS(try_reference("M 0\nOBSERVABLE_INCLUDE(0) X0", &PARITIES, &bits),
                 PRISM_ERROR_UNSUPPORTED, "test.stim:2");
    free(bits.words);
}
END_TEST

static void write_body(FILE *out, uint64_t seed) {
    static const char *const ONE[] = {"H", "S", "X", "C_XYZ", "M", "M", "MR", "MX", "RY"};
    const uint64_t lines = 3 + test_random(&seed) % 12;
    for (uint64_t line = 0; line < lines; line++) {
        const unsigned a = test_random(&seed) % 5, b = (a + 1 + test_random(&seed) % 4) % 5;
        const unsigned kind = test_random(&seed) % 14, back = 1 + test_random(&seed) % 8;
        if (kind < ARRAY_LENGTH(ONE)) {
            (void)fprintf(out, "%s %u\n", ONE[kind], a);
        } else if (kind < 12) {
            (void)fprintf(out, "CX %u %u\n", a, b);
        } else {
            (void)fprintf(out, "CX rec[-%u] %u\nMR !%u\n", back, a, a);
        }
    }
}

static bit_string run_loops(uint64_t seed, unsigned outer, unsigned inner, bool folded) {
    char *text = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&text, &bytes);
    (void)fprintf(out, "MPAD 1 0 0 1 1 0 1 0\nREPEAT %u {\n", folded ? outer : 1);
    for (unsigned i = 0; i < (folded ? 1 : outer); i++) {
        write_body(out, seed);
        (void)fprintf(out, "REPEAT %u {\n", folded ? inner : 1);
        for (unsigned j = 0; j < (folded ? 1 : inner); j++) {
            write_body(out, ~seed);
        }
        (void)fputs("}\n", out);
    }
    (void)fputs("}\nCX rec[-3] 0\nM 0 1 2 3 4\n", out);
    (void)fclose(out);
    const bit_string bits = reference_of(text, &MEASUREMENTS);
    free(text);
    return bits;
}

START_TEST(a_loop_equals_its_unrolled_form) {
    const unsigned outer = _i % 2 ? 1500 + (unsigned)_i : 11,
                   inner = _i % 2 ? 2 : 500 + (unsigned)_i;
    const bit_string folded = run_loops((uint64_t)_i, outer, inner, true);
    const bit_string unrolled = run_loops((uint64_t)_i, outer, inner, false);
    ck_assert_uint_eq(folded.length, unrolled.length);
    ck_assert(memcmp(folded.words, unrolled.words, (folded.length + 7) / 8) == 0);
    free(folded.words);
    free(unrolled.words);
}
END_TEST

/* The state is |0> after every repetition, so only the record tells the period. */
START_TEST(feedback_from_far_back_is_part_of_the_period) {
    const bit_string bits = reference_of(
        "MPAD 1 0 0 0 0 0 0 0 0 0 0\nREPEAT 3000000 {\nCX rec[-11] 0 rec[-9] 0\nMR 0\n}",
        &MEASUREMENTS);
    uint64_t wrong = bit(bits, 0) != 1;
    for (uint64_t i = 11; i < bits.length; i++) {
        wrong += bit(bits, i) != (bit(bits, i - 11) ^ bit(bits, i - 9));
    }
    ck_assert_uint_eq(wrong, 0);
    free(bits.words);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("reference");
    tcase_add_loop_test(tests, known_references, 0, ARRAY_LENGTH(KNOWN));
    tcase_add_test(tests, a_pauli_observable_has_no_raw_parity);
    tcase_add_loop_test(tests, a_loop_equals_its_unrolled_form, 0, 40);
    tcase_add_test(tests, feedback_from_far_back_is_part_of_the_period);
    Suite *suite = suite_create("reference");
    suite_add_tcase(suite, tests);
    return suite;
}
