/* Large programs: read up to each limit, and refused past it. */
#include "circuit/qasm/limits.h"
#include "reading.h"

static prism_circuit *finish_and_parse(text_builder *text) {
    prism_circuit *circuit = parse(text_finish(text));
    free(text->text);
    return circuit;
}

static void finish_and_refuse(text_builder *text, const char *message) {
    assert_refused(text_finish(text), PRISM_ERROR_UNSUPPORTED, message);
    free(text->text);
}

static void finish_at_limit(text_builder *text, bool past, const char *listing,
                            const char *message) {
    if (past) {
        finish_and_refuse(text, message);
        return;
    }
    prism_circuit *circuit = finish_and_parse(text);
    assert_listing(circuit, listing);
    prism_circuit_destroy(circuit);
}

/* In these four, _i is how far past the limit the text goes. */

START_TEST(register_sizes) {
    text_builder text;
    text_start(&text, "qreg q[16777215]; creg c[16777216];");
    TEXT_ADD(&text, "qreg last[%d]; reset last;", 1 + _i);
    finish_at_limit(&text, _i, "reset 16777215; ", "'last' takes the circuit past the limit");
    assert_refused("creg c[4294967297];", PRISM_ERROR_UNSUPPORTED, "16777216 classical bits");
}
END_TEST

START_TEST(expression_depth) {
    text_builder text;
    text_start(&text, PRELUDE "rz(");
    text_repeat(&text, "1^", QASM_MAX_EXPRESSION_DEPTH + _i);
    TEXT_ADD(&text, "2) q[0];");
    finish_at_limit(&text, _i, "rz(1) 0; ", "nested deeper than the limit of 256");
}
END_TEST

START_TEST(condition_digits) {
    text_builder text;
    text_start(&text, PRELUDE "if (c == ");
    text_repeat(&text, "9", QASM_MAX_CONDITION_DIGITS + _i);
    TEXT_ADD(&text, ") x q[0];");
    finish_at_limit(&text, _i, "if:1; x 0; ", "limit of 100000 digits");
}
END_TEST

START_TEST(definition_depth) {
    text_builder text;
    text_start(&text, PRELUDE "gate g1(t) a { rz(t) a; }");
    for (int i = 2; i <= QASM_MAX_GATE_DEPTH + _i; i++) {
        TEXT_ADD(&text, "gate g%d(t) a { g%d(t+1) a; }", i, i - 1);
    }
    TEXT_ADD(&text, "g%d(1) r[0];", QASM_MAX_GATE_DEPTH);
    finish_at_limit(&text, _i, "rz(1000) 3; ", "'g1001' nests definitions deeper");
}
END_TEST

static const char *const nestings[] = {"(", "-", "sin("};

START_TEST(every_kind_of_nesting_is_limited) {
    text_builder text;
    text_start(&text, PRELUDE "rz(");
    text_repeat(&text, nestings[_i], 1000000);
    finish_and_refuse(&text, "nested deeper");
}
END_TEST

/* Gate gN runs `body` 2^N times. */
static void start_doubling(text_builder *text, const char *body, int levels) {
    text_start(text, PRELUDE);
    TEXT_ADD(text, "gate g0 a { %s }", body);
    for (int i = 1; i <= levels; i++) {
        TEXT_ADD(text, "gate g%d a { g%d a; g%d a; }", i, i - 1, i - 1);
    }
}

START_TEST(exponential_definitions_are_refused_when_used) {
    text_builder text;
    start_doubling(&text, "x a;", 900);
    TEXT_ADD(&text, "qreg none[0]; g900 none; g1 q[0];");
    finish_at_limit(&text, false, "x 0; x 0; ", NULL);

    start_doubling(&text, "x a;", 64);
    TEXT_ADD(&text, "g64 q[0];");
    finish_and_refuse(&text, "'g64' takes the circuit past the limit of 100000000 instructions");

    start_doubling(&text, "", 64);
    TEXT_ADD(&text, "g64 q[0];");
    finish_and_refuse(&text, "'g64' takes the expansion of gates past the limit");
}
END_TEST

START_TEST(the_total_is_counted_before_anything_large_is_expanded) {
    /* Expanding the first use of g26 would report the division instead. */
    text_builder text;
    start_doubling(&text, "rz(1/0) a;", 26);
    TEXT_ADD(&text, "g26 q[0];\ng26 q[1];");
    finish_and_refuse(&text, "3:1: 'g26' takes the circuit past the limit");

    text_start(&text, "qreg q[16777216];");
    text_repeat(&text, "reset q;", 6);
    finish_and_refuse(&text, "'reset' takes the circuit past the limit");
}
END_TEST

START_TEST(a_large_expansion_within_the_limits_is_complete) {
    text_builder text;
    start_doubling(&text, "x a;", 18);
    TEXT_ADD(&text, "h q[0]; if (c == 1) g18 q[1]; measure r -> c;");
    prism_circuit *circuit = finish_and_parse(&text);
    ck_assert_uint_eq(prism_circuit_num_gates(circuit), 1 + (1 << 18));
    ck_assert_uint_eq(prism_circuit_num_measurements(circuit), 3);
    ck_assert_uint_eq(circuit->blocks.items[0].length, 1 << 18);
    prism_circuit_destroy(circuit);
}
END_TEST

START_TEST(many_registers_definitions_and_operands) {
    enum { MANY = 100000 };
    text_builder text;
    text_start(&text, "");
    for (int i = 0; i < MANY; i++) {
        TEXT_ADD(&text, "qreg q%d[1]; gate g%d a { p(%d) a; } g%d q%d;\n", i, i, i, i / 2, i / 3);
    }
    TEXT_ADD(&text, "gate wide ");
    for (int i = 0; i < MANY; i++) {
        TEXT_ADD(&text, "a%d,", i);
    }
    TEXT_ADD(&text, "{ p(0) a1; } wide ");
    for (int i = MANY - 1; i >= 0; i--) {
        TEXT_ADD(&text, "q%d,", i);
    }
    TEXT_ADD(&text, ";");
    prism_circuit *circuit = finish_and_parse(&text);
    int wrong = 0;
    for (uint32_t i = 0; i < MANY; i++) {
        wrong +=
            circuit->targets.items[i] != i / 3 || (uint32_t)circuit->arguments.items[i] != i / 2;
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert_uint_eq(circuit->targets.items[MANY], MANY - 2);
    prism_circuit_destroy(circuit);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("OpenQASM limits");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, register_sizes, 0, 2);
    tcase_add_loop_test(tests, expression_depth, 0, 2);
    tcase_add_loop_test(tests, condition_digits, 0, 2);
    tcase_add_loop_test(tests, definition_depth, 0, 2);
    tcase_add_loop_test(tests, every_kind_of_nesting_is_limited, 0, ARRAY_LENGTH(nestings));
    tcase_add_test(tests, exponential_definitions_are_refused_when_used);
    tcase_add_test(tests, the_total_is_counted_before_anything_large_is_expanded);
    tcase_add_test(tests, a_large_expansion_within_the_limits_is_complete);
    tcase_add_test(tests, many_registers_definitions_and_operands);
    suite_add_tcase(suite, tests);
    return suite;
}
