#include "circuit/cursor.h"
#include "reading.h"

static const char *const malformed[][2] = {
    {"H 0\r\n  HADAMARD 0", ":2:3: unknown Stim instruction 'HADAMARD'"},
    {"A_NAME_THAT_IS_LONGER_THAN_ANY_OTHER 0", "unknown Stim instruction"},
    {"H 0\n5", ":2:1: expected the name of an instruction, but found '5'"},
    {"// title\nH 0", ":1:1: a comment in Stim's formats starts with #"},
    {"H 0;", ":1:4: expected a space or the end of the line, but found ';'"},
    {"H 0\xc2\xa0", ":1:4: a character that is not ASCII"},
    {"H 1.5", "found '.5'"},
    {"H -1", "expected a target"},
    {"H !0", ":1:3: H takes plain numbers, such as 1, but found '!0'"},
    {"M X0", "M takes qubits"},
    {"M ! 0", "expected a qubit's index, but found a space"},
    {"TICK 0", "TICK takes no targets"},
    {"CX 0 1 2", ":1:8: CX takes targets in pairs"},
    {"DEPOLARIZE2(.1) 3 3", "the pair '3 3' of DEPOLARIZE2 has the same target twice"},
    {"MZZ !0 0", "the same target twice"},
    {"MPAD 2", "only 0 and 1"},
    {"H(2) 0", "H takes 0 arguments"},
    {"X_ERROR (.1) 0", "X_ERROR takes 1 argument in parentheses right after its name, not 0"},
    {"M(0,1) 0", "at most 1 argument"},
    {"X_ERROR(.1 0", "expected ',' or ')'"},
    {"X_ERROR(.1)0", "expected a space"},
    {"DEPOLARIZE1(nan) 0", ":1:13: DEPOLARIZE1 takes finite decimal numbers, not 'nan'"},
    {"DETECTOR(1e999)", "finite"},
    {"X_ERROR(0x1) 0", "decimal"},
    {"X_ERROR(0.1.2) 0", "decimal"},
    {"X_ERROR(1.00000001) 0", "probabilities from 0 to 1"},
    {"M(-1e-9) 0", "probabilities from 0 to 1"},
    {"PAULI_CHANNEL_1(.5,.5,.000001) 0", "add up to more than 1"},
    {"I_ERROR(.6,.6) 0", "add up to more than 1"},
    {"OBSERVABLE_INCLUDE(.5)", "whole number"},
    {"OBSERVABLE_INCLUDE(-1)", "whole number"},
    {"M 0\nDETECTOR rec[-2]", ":2:10: rec[-2] reaches before the first measurement"},
    {"M 0\nREPEAT 9 {\nM 0\nCX rec[-3] 0\n}", "the record's length is 2"},
    {"M 0\nDETECTOR rec[-0]", "not rec[-0]"},
    {"M 0\nDETECTOR rec[1]", "expected a target"},
    {"M 0\nDETECTOR rec[-1", "expected ']', but the line ends"},
    {"DETECTOR sweep[0]", "only rec[-k]"},
    {"CX 0 sweep[0]", ":1:6: CX cannot change a bit: rec and sweep must come first"},
    {"YCZ sweep[0] 0", "must come second"},
    {"SWAP sweep[0] 0", "plain numbers"},
    {"MPP X0*", "between two Paulis"},
    {"MPP *X0", "between two Paulis"},
    {"MPP X0**X1", "between two Paulis"},
    {"MPP Z1 X0*Z0", ":1:8: this product of MPP is not Hermitian"},
    {"H[tag 0", "close the tag"},
    {"H[\\x] 0", "only escapes"},
    {"REPEAT 0 {\n}", "at least 1"},
    {"REPEAT 2\n{\n}", "expected '{'"},
    {"H 0\nREPEAT 2 {\nREPEAT 2 {\n}", ":2:1: this REPEAT block has no closing"},
    {"H 0\n}", ":2:1: this '}' closes no"},
};

START_TEST(malformed_circuits_name_the_place_and_cause) {
    assert_refused(malformed[_i][0], PRISM_ERROR_PARSE, malformed[_i][1]);
}
END_TEST

static const char *const unsupported[][2] = {
    {"H 16777216", ":1:3: 16777216 is past the limit of 16777215 for a qubit's index"},
    {"H 18446744073709551617", "past the limit"},
    {"CX sweep[16777216] 0", "past the limit"},
    {"OBSERVABLE_INCLUDE(1e30)", "past the limit"},
    {"REPEAT 9223372036854775808 {\n}", "past the limit"},
    {"REPEAT 4294967296 {\nREPEAT 4294967296 {\nM 0\n}\n}", ":1:1: this REPEAT takes the circuit"},
    {"REPEAT 3000000000000000000 {\nM 0\n}\nREPEAT 3000000000000000000 {\nM 0\n}",
     ":4:1: this REPEAT"},
};

START_TEST(limits_are_refused_by_name) {
    assert_refused(unsupported[_i][0], PRISM_ERROR_UNSUPPORTED, unsupported[_i][1]);
}
END_TEST

static bool is_sound(const prism_circuit *circuit, const instruction *step, uint64_t records) {
    bool sound = true;
    for (uint32_t i = 0; i < step->num_targets; i++) {
        const uint32_t value = opcode_has_terms(step->op)
                                   ? instruction_terms(circuit, step)[i].qubit
                                   : instruction_targets(circuit, step)[i];
        if (step->op == OP_DETECTOR || step->op == OP_OBSERVABLE ||
            (step->op == OP_FEEDBACK && i % 2 == 0)) {
            sound = sound && value >= 1 && value <= records && value <= circuit->max_lookback;
        } else if (step->op == OP_SWEEP && i % 2 == 0) {
            sound = sound && value < circuit->num_sweep_bits;
        } else {
            sound = sound && value < circuit->num_qubits;
        }
    }
    return sound;
}

static void check_unrolled(const prism_circuit *circuit) {
    circuit_totals totals = {0};
    circuit_cursor cursor;
    cursor_start(&cursor, circuit);
    bool sound = true;
    for (const instruction *step; (step = cursor_next(&cursor));) {
        sound = sound && is_sound(circuit, step, totals.measurements);
        const circuit_totals more = instruction_totals(step);
        totals_add(&totals, &more, 1);
    }
    ck_assert(sound && totals.measurements == circuit->totals.measurements &&
              totals.detectors == circuit->totals.detectors &&
              totals.gates == circuit->totals.gates);
}

START_TEST(damaged_text_gives_a_sound_circuit_or_a_located_error) {
    static const char sound[] =
        "H[a\\C] 0 1 # note\r\nM(1e-1) !0 2\nREPEAT 3 {\nMPP X0*!Z1*X0 Y3\nREPEAT 2 {\n"
        "CX rec[-4] 1 sweep[2] 0 1 2\nDETECTOR(1, 2) rec[-1]\n}\n}\nE(.5) X1 Z4\nMPAD 1\n"
        "HERALDED_ERASE(.1) 5\nOBSERVABLE_INCLUDE(1) rec[-9] X6\n"
        "I[U3(theta=.1*pi, phi=1*pi, lambda=2*pi)] 0\nCCX 0 1 2\nR_PAULI(.3) X0*Y1\nEXP_VAL Z1";
    enum { LENGTH = sizeof sound - 1 };
    uint64_t seed = 5;
    for (int trial = 0; trial < 3000; trial++) {
        char text[sizeof sound];
        memcpy(text, sound, sizeof sound);
        const size_t place = test_random(&seed) % LENGTH;
        text[place] = sound[test_random(&seed) % LENGTH];
        prism_circuit *circuit = NULL;
        if (parse_bytes(text, trial % 4 ? LENGTH : place, &circuit) == PRISM_OK) {
            check_unrolled(circuit);
        } else {
            ck_assert_ptr_nonnull(strstr(prism_last_error(), "in.qasm:"));
        }
        prism_circuit_destroy(circuit);
    }
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("Stim format errors");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, malformed_circuits_name_the_place_and_cause, 0,
                        ARRAY_LENGTH(malformed));
    tcase_add_loop_test(tests, limits_are_refused_by_name, 0, ARRAY_LENGTH(unsupported));
    tcase_add_test(tests, damaged_text_gives_a_sound_circuit_or_a_located_error);
    suite_add_tcase(suite, tests);
    return suite;
}
