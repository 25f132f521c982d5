#include "reading.h"

#include <math.h>

#define ARGUMENTS(...) (const double[]){__VA_ARGS__}, ARRAY_LENGTH(((const double[]){__VA_ARGS__}))
#define TARGETS(...)                                                                               \
    (const prism_target[]){__VA_ARGS__}, ARRAY_LENGTH(((const prism_target[]){__VA_ARGS__}))
#define NONE NULL, 0

static prism_target target(prism_target_kind kind, uint32_t index) {
    return (prism_target){.index = index, .kind = kind};
}

static prism_target qubit(uint32_t index) {
    return target(PRISM_TARGET_QUBIT, index);
}

static prism_target inverted(prism_target plain) {
    plain.inverted = true;
    return plain;
}

static prism_builder *builder;

static void create_builder(void) {
    ASSERT_OK(prism_builder_create("built", &builder));
}

static void destroy_builder(void) {
    prism_builder_destroy(builder);
}

static void assert_finishes_as(const char *text) {
    prism_circuit *built = NULL, *read = parse(text);
    ASSERT_OK(prism_builder_finish(builder, &built));
    ck_assert_int_eq(prism_circuit_get_format(built), PRISM_FORMAT_STIM);
    assert_same_instructions(built, read);
    ck_assert_mem_eq(&built->totals, &read->totals, sizeof read->totals);
    ck_assert_uint_eq(built->num_qubits, read->num_qubits);
    ck_assert_uint_eq(built->num_observables, read->num_observables);
    ck_assert_uint_eq(built->num_sweep_bits, read->num_sweep_bits);
    ck_assert_uint_eq(built->max_lookback, read->max_lookback);
    prism_circuit_destroy(built);
    prism_circuit_destroy(read);
}

START_TEST(calls_give_the_circuit_of_their_lines) {
    const prism_target latest = target(PRISM_TARGET_RECORD, 1);
    ASSERT_OK(prism_builder_append(builder, "h", NONE, TARGETS(qubit(0), qubit(1))));
    ASSERT_OK(prism_builder_begin_repeat(builder, 1000));
    ASSERT_OK(prism_builder_append(builder, "U3", ARGUMENTS(0.1, -0.2, 0.5), TARGETS(qubit(2))));
    ASSERT_OK(prism_builder_begin_repeat(builder, 3));
    ASSERT_OK(prism_builder_append(builder, "M", ARGUMENTS(1e-3), TARGETS(inverted(qubit(0)))));
    ASSERT_OK(prism_builder_end_repeat(builder));
    ASSERT_OK(prism_builder_append(
        builder, "CX", NONE, TARGETS(latest, qubit(1), target(PRISM_TARGET_SWEEP, 4), qubit(0))));
    ASSERT_OK(prism_builder_append(builder, "DISCARD", NONE, &latest, 1));
    ASSERT_OK(prism_builder_end_repeat(builder));
    ASSERT_OK(prism_builder_append(builder, "TICK", NONE, NONE));
    ASSERT_OK(prism_builder_append(
        builder, "EXP_VAL", NONE,
        TARGETS(target(PRISM_TARGET_X, 0), target(PRISM_TARGET_COMBINER, 0),
                inverted(target(PRISM_TARGET_Y, 1)), target(PRISM_TARGET_Z, 7))));
    ASSERT_OK(prism_builder_append(builder, "OBSERVABLE_INCLUDE", ARGUMENTS(2), &latest, 1));
    assert_finishes_as("H 0 1\nREPEAT 1000 {\nU3(0.1, -0.2, 0.5) 2\nREPEAT 3 {\nM(1e-3) !0\n}\n"
                       "CX rec[-1] 1 sweep[4] 0\nDISCARD rec[-1]\n}\nTICK\nEXP_VAL X0*!Y1 Z7\n"
                       "OBSERVABLE_INCLUDE(2) rec[-1]");

    assert_finishes_as("# nothing");
    ASSERT_OK(prism_builder_append(builder, "T", NONE, TARGETS(qubit(0))));
    assert_finishes_as("T 0");
}
END_TEST

START_TEST(arguments_keep_every_bit) {
    enum { COUNT = 2000 };
    double values[COUNT] = {0x1p-1074, nextafter(0.5, 1), nextafter(1, 0)};
    uint64_t seed = 1;
    for (int i = 0; i < COUNT; i++) {
        values[i] = i < 3 ? values[i] : ldexp(test_uniform(&seed), i % 2 ? 0 : -i / 2);
        ASSERT_OK(prism_builder_append(builder, i % 3 ? "R_Z" : "X_ERROR", &values[i], 1,
                                       TARGETS(qubit(0))));
    }
    prism_circuit *circuit = NULL;
    ASSERT_OK(prism_builder_finish(builder, &circuit));
    ck_assert_uint_eq(circuit->arguments.count, COUNT);
    ck_assert_mem_eq(circuit->arguments.items, values, sizeof values);
    prism_circuit_destroy(circuit);
}
END_TEST

START_TEST(a_failed_call_changes_nothing) {
    const prism_target too_early = target(PRISM_TARGET_RECORD, 9);
    ASSERT_OK(prism_builder_append(builder, "M", NONE, TARGETS(qubit(0))));
    ASSERT_FAILS(prism_builder_end_repeat(builder), PRISM_ERROR_PARSE, "closes no REPEAT");
    ASSERT_FAILS(prism_builder_begin_repeat(builder, 0), PRISM_ERROR_PARSE, "at least 1");
    ASSERT_FAILS(prism_builder_begin_repeat(builder, UINT64_MAX), PRISM_ERROR_UNSUPPORTED, "limit");
    ASSERT_OK(prism_builder_begin_repeat(builder, 2));
    ASSERT_FAILS(prism_builder_append(builder, "HADAMARD", NONE, NONE), PRISM_ERROR_PARSE,
                 "built:3:1: unknown Stim instruction 'HADAMARD'");
    ASSERT_FAILS(prism_builder_append(builder, "R_XX", ARGUMENTS(0.1),
                                      TARGETS(qubit(5), qubit(6), qubit(7))),
                 PRISM_ERROR_PARSE, "left over");
    ASSERT_FAILS(prism_builder_append(builder, "M", ARGUMENTS(0.1),
                                      TARGETS(qubit(1), inverted(qubit(2)), qubit(1U << 24))),
                 PRISM_ERROR_UNSUPPORTED, "past the limit");
    ASSERT_FAILS(
        prism_builder_append(builder, "CX", NONE,
                             TARGETS(target(PRISM_TARGET_SWEEP, 3), qubit(1), too_early, qubit(1))),
        PRISM_ERROR_PARSE, "before the first measurement");
    ASSERT_FAILS(prism_builder_append(builder, "OBSERVABLE_INCLUDE", ARGUMENTS(4), &too_early, 1),
                 PRISM_ERROR_PARSE, "before the first measurement");
    ASSERT_FAILS(prism_builder_append(builder, "R_Z", ARGUMENTS(NAN), NONE), PRISM_ERROR_PARSE,
                 "finite");
    prism_circuit *circuit = NULL;
    ASSERT_FAILS(prism_builder_finish(builder, &circuit), PRISM_ERROR_PARSE,
                 "built:2:1: this REPEAT block has no closing");
    ck_assert_ptr_null(circuit);
    ASSERT_OK(prism_builder_append(builder, "R_Y", ARGUMENTS(0.3), TARGETS(qubit(1))));
    ASSERT_OK(prism_builder_end_repeat(builder));
    assert_finishes_as("M 0\nREPEAT 2 {\nR_Y(0.3) 1\n}");
}
END_TEST

START_TEST(a_name_is_never_more_than_a_name) {
    static const char *const names[] = {"",   "H 1", "H 0\nX", "X_ERROR(1)", "S[T]",
                                        "H#", "}",   " H",     "5",          "repeat"};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        ck_assert_int_eq(prism_builder_append(builder, names[i], NONE, TARGETS(qubit(0))),
                         PRISM_ERROR_ARGUMENT);
    }
    assert_finishes_as("# nothing");
}
END_TEST

START_TEST(bad_arguments_are_refused) {
    const prism_status refused = PRISM_ERROR_ARGUMENT;
    ASSERT_FAILS(prism_builder_create(NULL, NULL), refused, "builder is NULL");
    ASSERT_FAILS(prism_builder_append(NULL, "H", NONE, NONE), refused, "builder is NULL");
    ASSERT_FAILS(prism_builder_append(builder, NULL, NONE, NONE), refused, "name is NULL");
    ASSERT_FAILS(prism_builder_append(builder, "M", NULL, 1, NONE), refused, "arguments is NULL");
    ASSERT_FAILS(prism_builder_append(builder, "M", NONE, NULL, 1), refused, "targets is NULL");
    ASSERT_FAILS(prism_builder_append(builder, "M", NONE, TARGETS(target(7, 0))), refused,
                 "no kind of target");
    ASSERT_FAILS(prism_builder_append(builder, "DETECTOR", NONE,
                                      TARGETS(inverted(target(PRISM_TARGET_RECORD, 1)))),
                 refused, "inverted");
    ASSERT_FAILS(prism_builder_begin_repeat(NULL, 1), refused, "builder is NULL");
    ASSERT_FAILS(prism_builder_end_repeat(NULL), refused, "builder is NULL");
    ASSERT_FAILS(prism_builder_finish(builder, NULL), refused, "circuit is NULL");
    prism_builder_destroy(NULL);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("builder");
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, create_builder, destroy_builder);
    tcase_add_test(tests, calls_give_the_circuit_of_their_lines);
    tcase_add_test(tests, arguments_keep_every_bit);
    tcase_add_test(tests, a_failed_call_changes_nothing);
    tcase_add_test(tests, a_name_is_never_more_than_a_name);
    tcase_add_test(tests, bad_arguments_are_refused);
    suite_add_tcase(suite, tests);
    return suite;
}
