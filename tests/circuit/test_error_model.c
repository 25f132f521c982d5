#include "circuit/random_model.h"
#include "reading.h"

static const struct {
    const char *text;
    uint64_t detectors, observables, errors;
} valid[] = {
    {"", 0, 0, 0},
    {"error()", 0, 0, 1},
    {"\xef\xbb\xbf# note\r\n\tERROR[a\\Cb]( 1e-3 )\td3 ^ l1 D3#x\r\n\r\nDetector(1,-2.5) D4", 5, 2,
     1},
    {"logical_observable[t] L16777215", 0, 16777216, 0},
    {"shift_detectors 9", 0, 0, 0},
    {"shift_detectors(1) 9\ndetector D0", 10, 0, 0},
    {"repeat 0 {\nerror(.1) D5 L3\nshift_detectors 7\n}\nerror(.1) D0", 1, 4, 1},
    {"repeat 9223372036854775807 {\ndetector D2\n}", 3, 0, 0},
    {"REPEAT[t] 1000000{ repeat 1000000 {\nerror(1) D1\nshift_detectors 2\n}} error(0) L0",
     2000000000000, 1, 1000000000001},
};

START_TEST(counts_as_unrolled) {
    prism_error_model *model = parse_model(valid[_i].text);
    ck_assert_uint_eq(prism_error_model_num_detectors(model), valid[_i].detectors);
    ck_assert_uint_eq(prism_error_model_num_observables(model), valid[_i].observables);
    ck_assert_uint_eq(prism_error_model_num_errors(model), valid[_i].errors);
    prism_error_model_destroy(model);
}
END_TEST

static const char *const malformed[][2] = {
    {"error(.1) D0\r\n  H 0", "in.dem:2:3: 'H' is no instruction of an error model"},
    {"error D0", ":1:1: error takes 1 probability"},
    {"error(.1,.1) D0", "not 2"},
    {"error(1.01) D0", ":1:7: error takes probabilities from 0 to 1"},
    {"error(nan) D0", "finite"},
    {"error(.1 D0", "expected ',' or ')'"},
    {"error(.1)D0", "expected a space"},
    {"error(.1) 5", ":1:11: expected a target such as D5 or L0"},
    {"error(.1) D", "expected a detector's index, but the line ends"},
    {"error(.1) D0^D1", "expected a space"},
    {"error(.1) D0 ^D1", "expected a space"},
    {"error(.1) ^ D0", ":1:11: '^' must stand between two targets"},
    {"error(.1) D0 ^ ", ":1:14: '^' must stand"},
    {"error(.1) D0 ^ ^ D1", ":1:16: '^' must stand"},
    {"error[t(.1) D0", "close the tag"},
    {"detector", "the line ends"},
    {"detector L0", "a detector such as D5"},
    {"detector D0 D1", ":1:13: expected the end of the line"},
    {"logical_observable D0", "an observable such as L0"},
    {"logical_observable(1) L0", "takes 0 arguments"},
    {"shift_detectors -1", "expected a number of detectors"},
    {"repeat 2\n{\n}", "expected '{'"},
    {"\nrepeat 2 {\nerror(.1) D0", ":2:1: this repeat block has no closing"},
    {"}", "closes no repeat block"},
};

static const char *const past_limits[][2] = {
    {"error(.1) D1152921504606846976", "past the limit of 1152921504606846975"},
    {"error(.1) L16777216", "past the limit of 16777215"},
    {"repeat 9223372036854775808 {\n}", "past the limit"},
    {"repeat 4294967296 {\nrepeat 4294967296 {\nerror(0)\n}\n}", ":1:1: the model's errors"},
    {"repeat 5 {\nshift_detectors 1152921504606846975\n}", "limit of 2^62"},
};

static void assert_model_refused(const char *text, prism_status status, const char *message) {
    prism_error_model *model = NULL;
    ASSERT_FAILS(prism_error_model_parse(text, strlen(text), "in.dem", &model), status, message);
    ck_assert_ptr_null(model);
}

START_TEST(explains_mistakes) {
    assert_model_refused(malformed[_i][0], PRISM_ERROR_PARSE, malformed[_i][1]);
}
END_TEST

START_TEST(states_limits) {
    for (size_t i = 0; i < ARRAY_LENGTH(past_limits); i++) {
        assert_model_refused(past_limits[i][0], PRISM_ERROR_UNSUPPORTED, past_limits[i][1]);
    }
    text_builder nested;
    text_start(&nested, "");
    text_repeat(&nested, "repeat 1 {\n", CIRCUIT_MAX_REPEAT_DEPTH + 1);
    assert_model_refused(text_finish(&nested), PRISM_ERROR_UNSUPPORTED, ":101:1: ");
    free(nested.text);
}
END_TEST

START_TEST(replays_as_unrolled) {
    for (uint64_t seed = 0; seed < 500; seed++) {
        random_model expected = random_model_create(seed);
        prism_error_model *model = parse_model(expected.text);
        ck_assert_uint_eq(prism_error_model_num_detectors(model), expected.detectors);
        ck_assert_uint_eq(prism_error_model_num_observables(model), expected.observables);
        ck_assert_uint_eq(prism_error_model_num_errors(model), expected.certain.count);
        uint64_t state = seed;
        for (size_t i = 0; i < expected.certain.count; i++) {
            expected.certain.items[i] = test_random(&state) % 2;
        }
        const size_t error_bytes = (expected.certain.count + 7) / 8;
        const size_t bytes = (expected.detectors + expected.observables + 7) / 8;
        uint8_t *errors = NULL, *outputs = NULL, *wanted = random_model_outputs(&expected, 0);
        ASSERT_OK(ALLOCATE(&errors, error_bytes));
        ASSERT_OK(ALLOCATE(&outputs, bytes));
        random_model_pack_errors(&expected, errors, 0);
        ASSERT_OK(prism_error_model_replay(model, 1, errors, error_bytes, outputs, bytes));
        ck_assert_msg(memcmp(outputs, wanted, bytes) == 0, "%s", expected.text);
        free(errors);
        free(outputs);
        free(wanted);
        prism_error_model_destroy(model);
        random_model_destroy(&expected);
    }
}
END_TEST

START_TEST(replay_keeps_to_its_rows) {
    prism_error_model *model = parse_model("error(.1) D0 L0\nerror(.1) D1 D0 ^ D1");
    const uint8_t errors[] = {0xfd, 0xff, 3, 0xff};
    uint8_t outputs[] = {9, 9, 9, 9};
    ASSERT_OK(prism_error_model_replay(model, 2, errors, 2, outputs, 3));
    ck_assert_mem_eq(outputs, "\5\11\11\4", 4);
    ASSERT_FAILS(prism_error_model_replay(model, 2, errors, 0, outputs, 3), PRISM_ERROR_ARGUMENT,
                 "stride is 0");
    ASSERT_FAILS(prism_error_model_replay(model, 2, errors, 2, NULL, 3), PRISM_ERROR_ARGUMENT,
                 "outputs is NULL");
    prism_error_model_destroy(model);
    ASSERT_FAILS(prism_error_model_read_file("no/such.dem", &model), PRISM_ERROR_SYSTEM,
                 "no/such.dem");
}
END_TEST

START_TEST(damaged_text_is_read_or_located) {
    static const char bytes[] = "{}[]()^#\\ \n\rDL09-.,e\xff";
    for (uint64_t seed = 0; seed < 3000; seed++) {
        random_model source = random_model_create(seed % 40);
        uint64_t state = seed;
        const size_t length = 1 + test_random(&state) % strlen(source.text);
        char *text = NULL;
        ASSERT_OK(ALLOCATE(&text, length));
        memcpy(text, source.text, length);
        text[test_random(&state) % length] = bytes[test_random(&state) % sizeof bytes];
        prism_error_model *model = NULL;
        const prism_status status = prism_error_model_parse(text, length, "in.dem", &model);
        ck_assert(status == PRISM_OK ? model != NULL
                                     : strstr(prism_last_error(), "in.dem:") != NULL);
        prism_error_model_destroy(model);
        free(text);
        random_model_destroy(&source);
    }
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("error model");
    TCase *tests = tcase_create("error model");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, counts_as_unrolled, 0, ARRAY_LENGTH(valid));
    tcase_add_loop_test(tests, explains_mistakes, 0, ARRAY_LENGTH(malformed));
    tcase_add_test(tests, states_limits);
    tcase_add_test(tests, replays_as_unrolled);
    tcase_add_test(tests, replay_keeps_to_its_rows);
    tcase_add_test(tests, damaged_text_is_read_or_located);
    suite_add_tcase(suite, tests);
    return suite;
}
