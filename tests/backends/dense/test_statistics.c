/* Shots from the public calls, against the oracle and against answers in closed form. */
#include "backends/sampler/judge.h"
#include "draft.h"
#include "exhibits.h"
#include "trial.h"

#include <math.h>

/* ---- Small random circuits ---- */

static void judge_random_circuits(circuit_family family, bool exact_faults, uint64_t circuits) {
    prism_context *context = device_context();
    for (uint64_t seed = 0; seed < circuits; seed++) {
        const uint64_t own_seed = 1000000 * (2 * (uint64_t)family + exact_faults + 1) + seed;
        trial *subject = trial_create(random_circuit(own_seed, family, 9), seed, exact_faults);
        judge_outcomes(subject, context, seed % RECORD_KINDS,
                       (prism_shots){by_device(8192, 1024, 16384), .seed = seed});
        trial_destroy(subject);
    }
    prism_context_release(context);
}

START_TEST(random_circuits) {
    judge_random_circuits(FAMILY_ANY, false, by_device(300, 45, 120));
}
END_TEST

START_TEST(random_circuits_with_exact_faults) {
    judge_random_circuits(FAMILY_ANY, true, by_device(150, 21, 45));
}
END_TEST

START_TEST(clifford_circuits) {
    judge_random_circuits(FAMILY_CLIFFORD, false, by_device(90, 12, 15));
    judge_random_circuits(FAMILY_CLIFFORD, true, by_device(150, 21, 45));
}
END_TEST

typedef struct raw_shots {
    prism_context *context;
    const trial *subject;
    golden drawn;
} raw_shots;

static uint64_t sampled_offset(void *user, const prism_compile_options *options) {
    const raw_shots *raw = user;
    prism_sampler *sampler = compiled(raw->context, raw->subject->text, *options);
    const golden other = golden_create(sampler, raw->drawn.range);
    const size_t bytes = other.row_bytes;
    uint64_t offset = 0;
    for (size_t i = 0; i < other.range.shots * bytes; i++) {
        const uint64_t difference = other.rows[i] ^ raw->drawn.rows[i];
        offset |= i < bytes ? difference << 8 * i : 0;
        if (difference != (offset >> 8 * (i % bytes) & 0xff)) {
            ck_abort_msg("a reference changes the shots of\n%s", raw->subject->label);
        }
    }
    ck_assert(values_agree(other.expectations, raw->drawn.expectations,
                           other.range.shots * other.values));
    free(other.rows);
    prism_sampler_destroy(sampler);
    return offset;
}

START_TEST(a_reference_flips_the_same_bits_of_every_shot) {
    prism_context *context = device_context();
    for (uint64_t seed = 0; seed < by_device(120, 12, 12); seed++) {
        const circuit_family family = seed % 2 ? FAMILY_SEPARATE : FAMILY_ANY;
        const prism_record_kind kind = seed % RECORD_KINDS;
        trial *subject = trial_create(random_circuit(seed, family, 8), seed, seed % 5 == 0);
        prism_sampler *sampler = compiled(context, subject->text, trial_options(subject, kind));
        raw_shots raw = {context, subject, golden_create(sampler, (prism_shots){70, .seed = seed})};
        judge_references(subject, kind, family == FAMILY_SEPARATE, sampled_offset, &raw);
        free(raw.drawn.rows);
        prism_sampler_destroy(sampler);
        trial_destroy(subject);
    }
    prism_context_release(context);
}
END_TEST

/* ---- Larger circuits ---- */

static uint32_t replay_and_free(prism_context *context, char *text, uint64_t shots) {
    const uint32_t peak = judge_by_replay(context, text, (prism_shots){shots, .seed = shots});
    free(text);
    return peak;
}

START_TEST(every_active_width) {
    prism_context *context = device_context();
    for (uint32_t width = 0; width <= by_device(16, 14, 16); width++) {
        const uint64_t shots = 2 + (by_device(16384, 2048, 8192) >> (width < 5 ? 5 : width));
        ck_assert_uint_eq(replay_and_free(context, wide_circuit(width, width), shots), width);
    }
    prism_context_release(context);
}
END_TEST

/* One uniform number has too few bits for so many. */
START_TEST(two_hundred_branches) {
    prism_context *context = device_context();
    replay_and_free(context, branching_circuit(200, 0), by_device(1000, 200, 500));
    replay_and_free(context, branching_circuit(200, 0.05), by_device(500, 100, 300));
    prism_context_release(context);
}
END_TEST

START_TEST(thousands_of_measurements_between_rotations) {
    prism_context *context = device_context();
    replay_and_free(context, long_circuit(3), by_device(4000, 500, 2000));
    replay_and_free(context, long_circuit(1100), by_device(40, 10, 20));
    prism_context_release(context);
}
END_TEST

START_TEST(coherent_errors_in_every_round) {
    prism_context *context = device_context();
    replay_and_free(context, coherent_circuit(3, 3), by_device(4000, 500, 2000));
    replay_and_free(context, coherent_circuit(5, 2), by_device(300, 100, 100));
    replay_and_free(context, coherent_circuit(3, 40), by_device(200, 50, 100));
    replay_and_free(context, coherent_circuit(2, 500), by_device(40, 10, 20));
    prism_context_release(context);
}
END_TEST

START_TEST(a_wide_state_with_a_known_answer) {
    const uint32_t width = (uint32_t)by_device(20, 15, 26);
    char *text = twisted_circuit(width);
    prism_context *context = device_context();
    prism_sampler *sampler = compiled(context, text, (prism_compile_options){0});
    ck_assert_uint_eq(prism_sampler_get_info(sampler)->peak_active_qubits, width);
    const golden drawn = golden_create(sampler, (prism_shots){.shots = 5, .seed = 1});
    const double z = cos(TILT * M_PI), x = sin(TILT * M_PI) * cos(TWIST * M_PI);
    const double y = sin(TILT * M_PI) * sin(TWIST * M_PI) * pow(z, width - 2);
    for (size_t shot = 0; shot < drawn.range.shots; shot++) {
        const bool flipped = drawn.rows[shot] & 1, outcome = drawn.rows[shot] & 2;
        const double expected[] = {x, flipped ? -y * z : y * z, x, outcome ? -y : y};
        for (size_t i = 0; i < ARRAY_LENGTH(expected); i++) {
            ck_assert_double_eq_tol(drawn.expectations[shot * drawn.values + i], expected[i],
                                    1e-11);
        }
    }
    free(drawn.rows);
    prism_sampler_destroy(sampler);
    prism_context_release(context);
    free(text);
}
END_TEST

/* Half of the rare outcomes are 0, and half are 1. A hundredfold rate would show. */
START_TEST(a_rare_branch_is_not_inflated) {
    enum { BRANCHES = 8 };
    const double rate = 1e-9, angle = 2 * asin(sqrt(rate)) / M_PI;
    draft text = {0};
    for (int i = 0; i < BRANCHES; i++) {
        say(&text, "R_Y(%.17g) %d\nM %d\nDETECTOR rec[-1]\n", i % 2 ? 1 - angle : angle, i, i);
    }
    prism_context *context = device_context();
    prism_sampler *sampler =
        compiled(context, text.items, (prism_compile_options){.record = PRISM_SAMPLE_DETECTORS});
    const prism_shots shots = {by_device(40000000, 20000, 1000000000), .seed = 1};
    prism_tally tally;
    ASSERT_OK(prism_sampler_count(sampler, &shots,
                                  &(prism_count_options){.postselect = &(uint8_t){0xff}}, &tally));
    ck_assert_msg(rate_fits((double)tally.discarded, (double)shots.shots, BRANCHES * rate),
                  "%zu rare events", (size_t)tally.discarded);
    prism_sampler_destroy(sampler);
    prism_context_release(context);
    free(text.items);
}
END_TEST

START_TEST(too_wide_a_circuit_is_refused) {
    static const struct {
        uint32_t width;
        const char *count, *memory;
    } CASES[] = {{42, "42", "64 TiB"}, {64, "64", "iB"}, {65, "65", "iB"}, {300, "300", "iB"}};
    prism_context *context = device_context();
    for (size_t i = 0; i < ARRAY_LENGTH(CASES); i++) {
        char *text = twisted_circuit(CASES[i].width);
        prism_circuit *circuit = parsed(text);
        prism_sampler *sampler = NULL;
        const prism_status status = prism_sampler_compile(context, circuit, NULL, &sampler);
        const char *message = prism_last_error();
        ck_assert(status == PRISM_ERROR_UNSUPPORTED || status == PRISM_ERROR_MEMORY);
        ck_assert_msg(strstr(message, CASES[i].count) && strstr(message, CASES[i].memory), "%s",
                      message);
        ck_assert_ptr_null(sampler);
        prism_circuit_destroy(circuit);
        free(text);
    }
    prism_context_release(context);
}
END_TEST

START_TEST(a_long_circuit_is_refused_soon_after_it_gets_too_wide) {
    draft text = {0};
    say(&text, "REPEAT 1000 {\n");
    for (uint32_t qubit = 0; qubit < 40; qubit++) {
        say(&text, "R_Y(0.1) %u\nCZ %u %u\n", qubit, qubit, (qubit + 1) % 40);
    }
    say(&text, "}\nM 0\n");
    prism_circuit *circuit = parsed(text.items);
    prism_sampler *sampler = NULL;
    ASSERT_FAILS(prism_sampler_compile(NULL, circuit, NULL, &sampler), PRISM_ERROR_MEMORY,
                 "k = 40 or more");
    prism_circuit_destroy(circuit);
    free(text.items);
}
END_TEST

START_TEST(an_observable_with_a_pauli_target_is_refused) {
    const char *text = "H 0\nT 0\nOBSERVABLE_INCLUDE(0) X0\nMX 0\n";
    prism_context *context = device_context();
    prism_circuit *circuit = parsed(text);
    prism_sampler *sampler = NULL;
    ASSERT_FAILS(prism_sampler_compile(context, circuit,
                                       &(prism_compile_options){.record = PRISM_SAMPLE_DETECTORS},
                                       &sampler),
                 PRISM_ERROR_UNSUPPORTED, "trial:3: observable 0");
    prism_sampler_destroy(compiled(context, text, (prism_compile_options){0}));
    prism_circuit_destroy(circuit);
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return suite_of(
        "dense statistics",
        (const TTest *[]){random_circuits, random_circuits_with_exact_faults, clifford_circuits,
                          a_reference_flips_the_same_bits_of_every_shot, every_active_width,
                          two_hundred_branches, thousands_of_measurements_between_rotations,
                          coherent_errors_in_every_round, a_wide_state_with_a_known_answer,
                          a_rare_branch_is_not_inflated, too_wide_a_circuit_is_refused,
                          a_long_circuit_is_refused_soon_after_it_gets_too_wide,
                          an_observable_with_a_pauli_target_is_refused, NULL});
}
