/* Every kind of Stim instruction, against its exact distribution. */
#include "backends/run/running.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

/* Between these, the Pauli on qubit 0 shows as an X bit and a Z bit; likewise on qubit 1. */
#define BELL "H 0\nCX 0 2\n"
#define UNBELL "\nCX 0 2\nH 0\nM 2 0"
#define BELLS "H 0 1\nCX 0 2 1 3\n"
#define UNBELLS "\nCX 0 2 1 3\nH 0 1\nM 2 0 3 1"

/* Outcomes are "key:weight", or just "key" for a weight of 1. No other may occur. */
static const struct {
    const char *text, *outcomes;
} cases[] = {
    {"X 1\nM 0 1 2 !2 !1", "01010"},
    {"H 0\nCX 0 1\nM 0 1\nMX 0", "000 001 110 111"},
    {"H 0\nS 0\nMY 0 !0\nSQRT_X 1\nMY 1", "011"},
    {"RX 0\nRY 1\nX 2\nR 2\nMX 0\nMY 1\nM 2 0", "0000 0001"},
    {"H 0\nCX 0 1\nR 0\nM 0 1", "00 01"},
    {"X 0\nMR 0 0\nM 0", "100"},
    {"X 0\nMR !0 0\nMRX 0 0\nMRY 0 !0", "000001 001001 000011 001011"},
    {"MXX 0 1\nMZZ 0 1\nMYY 0 1 !0 1", "0010 1001"},
    {"MPP X0*X1 Z0*Z1 !Y0*Y1", "000 101"},
    {"MPP X0*X0 !Z5*Z5 X0*Z0*X0*Z0", "011"},
    {"MPAD 0 1 1", "011"},
    {"MPAD(0.25) 0 1", "01:9 00:3 11:3 10:1"},
    {"RX 0\nSPP Z0\nMY 0\nRX 0\nSPP_DAG Z0\nMY 0\nRX 0\nSPP !Z0\nMY 0", "011"},
    {"SPP X0*X1\nMPP X0*Y1\nSPP X0*X1\nM 2", "10"},
    {"X 0\nISWAP 0 1\nM 0 1\nCXSWAP 1 2\nM 1 2\nC_XYZ 0\nMX 0", "01110"},

    {"M(0.25) 0\nM 0", "00:3 10:1"},
    {"X 0\nMR(0.25) 0\nM 0", "10:3 00:1"},
    {"M(1) 0 !0\nM(0) 0 !0", "1001"},
    {"RX 0\nMX(0.25) 0\nMPP(0.5) X0\nMX 0", "000:3 010:3 100:1 110:1"},
    {"MZZ(0.25) 0 1", "0:3 1:1"},

    {"H 0\nM 0\nCX rec[-1] 1\nM 1", "00 11"},
    {"M(0.25) !0\nCX rec[-1] 1\nM 0 1", "101:3 000:1"},
    {"RX 1 2\nX 0\nM 0 3\nCZ rec[-2] 1 2 rec[-1]\nCY rec[-2] 3\nMX 1 2\nM 3", "10101"},
    {"MPAD 1\nXCZ 7 rec[-1]\nYCZ 9 rec[-1]\nM 7 9", "111"},
    {"HERALDED_PAULI_CHANNEL_1(0, 0.25, 0, 0) 0\nCX rec[-1] 0\nM 0", "00:3 10:1"},
    {"X 1\nCX sweep[1] 0\nCY sweep[700] 1\nM 0 1", "01"},

    {BELL "X_ERROR(0.25) 0" UNBELL, "00:3 10:1"},
    {BELL "Y_ERROR(0.25) 0" UNBELL, "00:3 11:1"},
    {BELL "Z_ERROR(0.25) 0" UNBELL, "00:3 01:1"},
    {"X_ERROR(1) 0 1 1\nX_ERROR(0) 0 2\nX_ERROR(1e-12) 2\nM 0 1 2", "100"},
    {"X_ERROR(0.25) 0 0 1\nM 0 1", "00:30 01:10 10:18 11:6"},
    {BELL "DEPOLARIZE1(0.3) 0" UNBELL, "00:7 10 11 01"},
    {BELL "DEPOLARIZE1(1) 0" UNBELL, "10 11 01"},
    {BELL "PAULI_CHANNEL_1(0.1, 0.2, 0.3) 0" UNBELL, "00:4 10:1 11:2 01:3"},
    {BELL "PAULI_CHANNEL_1(0, 0, 0) 0\nI_ERROR(0.5) 0\nII_ERROR(0.5) 0 2" UNBELL, "00"},
    {BELLS "DEPOLARIZE2(0.75) 0 1" UNBELLS,
     "0000:5 0001 0010 0011 0100 0101 0110 0111 1000 1001 1010 1011 1100 1101 1110 1111"},
    {BELLS "PAULI_CHANNEL_2(.1, 0, 0, 0, 0, 0, .2, 0, 0, 0, 0, .3, 0, .4, 0) 0 1" UNBELLS,
     "0010:1 1001:2 0100:3 0111:4"},
    {BELL "HERALDED_ERASE(0.5) 0" UNBELL, "000:4 100 110 111 101"},
    {BELL "HERALDED_PAULI_CHANNEL_1(0.05, 0.1, 0.2, 0.3) 0" UNBELL, "000:7 100 110:2 111:4 101:6"},
    {"HERALDED_PAULI_CHANNEL_1(0, 0.5, 0, 0) 0 1\nHERALDED_ERASE(0) 0\nM 0 1",
     "00000 01001 10010 11011"},
    {BELLS "E(0.25) Y0 Z1" UNBELLS, "0000:3 1101:1"},
    {"E(0.5) X0\nELSE_CORRELATED_ERROR(0.5) X1\nTICK\nELSE_CORRELATED_ERROR(0.5) X2\nM 0 1 2",
     "100:4 010:2 001:1 000:1"},
    {"ELSE_CORRELATED_ERROR(1) X0\nE(0) X1\nELSE_CORRELATED_ERROR(1) X2\nM 0 1 2", "101"},

    {"REPEAT 2 {\nREPEAT 3 {\nX 0\nM 0\n}\nMPAD 1\n}", "10110101"},
    {"REPEAT 3 {\nREPEAT 3 {\nSQRT_X 0\n}\n}\nMY 0", "1"},
    {"REPEAT 2 {\nR 0\nH 0\nCX 0 1\n}\nR 0\nM 0 1", "00 01"},
    {"REPEAT 2 {\nH 0\nMR 0\nCX rec[-1] 1\n}\nM 1", "000 011 101 110"},
    {"QUBIT_COORDS(1, 2) 9\nX[a tag] 4\nM 4 2\nDETECTOR(1) rec[-2]\nSHIFT_COORDS(1)\n"
     "OBSERVABLE_INCLUDE(0) rec[-1] X8\nCX rec[-2] 6\nM 6",
     "101"},
};

static double weight_of(const char *outcome) {
    const char *end = outcome + strcspn(outcome, ": ");
    return *end == ':' ? strtod(end + 1, NULL) : 1;
}

static const char *next_outcome(const char *outcome) {
    const char *space = strchr(outcome, ' ');
    return space ? space + 1 : NULL;
}

static uint64_t count_of(const prism_result *result, const char *outcome) {
    uint64_t count = 0;
    for (size_t i = 0; i < prism_result_num_outcomes(result); i++) {
        char *key = key_of(result, i);
        if (strlen(key) == strcspn(outcome, ": ") && strncmp(key, outcome, strlen(key)) == 0) {
            count = prism_result_count(result, i);
        }
        free(key);
    }
    return count;
}

static void check_case(prism_context *context, size_t index) {
    const char *text = cases[index].text;
    const uint64_t shots = test_on_standin() ? 12 : test_on_real_gpu() ? 200 : 10000;
    const prism_run_options options = seeded(shots, index);
    prism_circuit *circuit = parse_text(text, "test.stim");
    prism_result *result = NULL;
    ASSERT_OK(prism_run(context, circuit, &options, &result));
    assert_ascending_and_complete(result);

    double total = 0;
    for (const char *outcome = cases[index].outcomes; outcome; outcome = next_outcome(outcome)) {
        total += weight_of(outcome);
    }
    uint64_t listed = 0;
    for (const char *outcome = cases[index].outcomes; outcome; outcome = next_outcome(outcome)) {
        const double p = weight_of(outcome) / total, mean = p * (double)shots;
        const uint64_t seen = count_of(result, outcome);
        ck_assert_msg(fabs((double)seen - mean) <= 1 + 5 * sqrt(mean * (1 - p)),
                      "%s came %g times, not %g, in\n%s", outcome, (double)seen, mean, text);
        listed += seen;
    }
    ck_assert_msg(listed == shots, "an impossible outcome occurred in\n%s", text);

    /* So the few shots of a slow device are judged as closely as the CPU's many. */
    const prism_setting one_core[] = {{"PRISM_GPU_MODE", "off"}, {"PRISM_THREADS", "1"}};
    prism_result *reference = NULL;
    ASSERT_OK(run_and_destroy(circuit, one_core, ARRAY_LENGTH(one_core), options, &reference));
    ck_assert_msg(same_counts(result, reference), "one core differs in\n%s", text);
    prism_result_destroy(reference);
    prism_result_destroy(result);
}

/* Starting a device is slow, so each test takes a share of the cases. */
enum { SHARES = 4 };

START_TEST(an_instruction_gives_its_distribution) {
    prism_context *context = test_context(NULL, 0);
    for (size_t index = (size_t)_i; index < ARRAY_LENGTH(cases); index += SHARES) {
        check_case(context, index);
    }
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("instructions");
    tcase_add_loop_test(tests, an_instruction_gives_its_distribution, 0, SHARES);
    Suite *suite = suite_create("stim instructions");
    suite_add_tcase(suite, tests);
    return suite;
}
