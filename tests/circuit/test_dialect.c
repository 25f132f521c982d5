/* The near-Clifford dialect of Stim's format. */
#include "circuit/noise.h"
#include "circuit/rotation.h"
#include "reading.h"

static const char *const listings[][2] = {
    {"T 0 1\nt_dag 0", "rotation(0.25) Z0; rotation(0.25) Z1; rotation(-0.25) Z0; "},
    {"R_X(.1) 0\nR_Y( -2e-1 ) 1\nr_z(1e-300) 2\nR_Z(.1)",
     "rotation(0.1) X0; rotation(-0.2) Y1; rotation(1e-300) Z2; "},
    {"R_XX(.1) 0 1 3 2\nR_YY(.2) 0 1\nR_ZZ(.3) 1 0",
     "rotation(0.1) X0 X1; rotation(0.1) X3 X2; rotation(0.2) Y0 Y1; rotation(0.3) Z1 Z0; "},
    {"R_PAULI(.1) X0*!Y1 Z2 X0*Z0*X0 !X0*X0",
     "rotation(-0.1) X0 Y1; rotation(0.1) Z2; rotation(-0.1) Z0; "},
    {"TPP X0*Z1 !Y1\nTPP_DAG X0 !X0",
     "rotation(0.25) X0 Z1; rotation(-0.25) Y1; rotation(-0.25) X0; rotation(0.25) X0; "},
    {"U3(.1, .2, .3) 0\nU(.5, 0, .25) 1",
     "rotation(0.3) Z0; rotation(0.1) Y0; rotation(0.2) Z0; rotation(0.25) Z1; phase Y1; "},
    {"CCX 0 1 2", "rotation(0.25) Z0; rotation(0.25) Z1; rotation(-0.25) Z0 Z1; rotation(0.25) X2; "
                  "rotation(-0.25) Z0 X2; rotation(-0.25) Z1 X2; rotation(0.25) Z0 Z1 X2; "},

    {"R_Z(1.75) 0\nR_Z(-1.25) 0\nR_Z(1000000000000.125) 0",
     "rotation(-0.25) Z0; rotation(0.75) Z0; rotation(0.125) Z0; "},
    {"R_X(.5) 0\nR_Y(1.5) 0\nR_ZZ(-3) 0 1", "phase X0; !phase Y0; phase Z0 Z1; phase Z0 Z1; "},
    {"R_X(0) 0\nR_Y(-2) 0\nR_Z(1e300) 0\nREPEAT 2 {\nU3(0, 4, 0) 1\n}", ""},
    {"R_Z(0.5000000000000001) 0", "rotation(0.5) Z0; "},

    {"EXP_VAL X0*Y1 !Z2 Z0*Z0", "expectation X0 Y1; !expectation Z2; expectation; "},
    {"M 0 1\nDISCARD(1, 2) rec[-1] rec[-2]\nDETECTOR rec[-1]",
     "record:Z 0 1; detector:discards 1 2; detector 1; "},
    {"DEPOLARIZE3(.5) 0 1 2 2 1 0", "noise(0.5) 0 1 2 2 1 0; "},
    {"T[pi] 0\nR_Z[T](.1) 0 # pi", "rotation(0.25) Z0; rotation(0.1) Z0; "},
    {"S[t] 0\nS[T2] 0\nI[T] 0\nI[note(1)] 0\nX[R_Z(theta=0.3*pi)] 0\nSPP[TT] X0",
     "s 0; s 0; id 0; id 0; x 0; phase X0; "},
};

START_TEST(gates_become_rotations) {
    prism_circuit *circuit = parse(listings[_i][0]);
    assert_listing(circuit, listings[_i][1]);
    prism_circuit_destroy(circuit);
}
END_TEST

/* A tagged gate, the same by its name, and what messages call the first. */
static const char *const tags[][3] = {
    {"S[T] 0 1", "T 0 1", "S[T]"},
    {"sqrt_z[T:label] 0", "T 0", "S[T]"},
    {"SQRT_Z_DAG[T] 0", "T_DAG 0", "S_DAG[T]"},
    {"SPP[T] X0*!Y1 Z0", "TPP X0*!Y1 Z0", "SPP[T]"},
    {"SPP_DAG[T] X0", "TPP_DAG X0", "SPP_DAG[T]"},
    {"I[R_X(theta=0.3*pi)] 0 1", "R_X(0.3) 0 1", "I[R_X]"},
    {"I[R_Y(theta=-1e-3*pi)] 0", "R_Y(-1e-3) 0", "I[R_Y]"},
    {"i[ r_z ( Theta = +.3 * PI ) ] 0", "R_Z(0.3) 0", "I[R_Z]"},
    {"I[R_Z(0.3)] 0", "R_Z(0.3) 0", "I[R_Z]"},
    {"I[U3(theta=0.1*pi, phi=0.2*pi, lambda=0.3*pi)] 0", "U3(.1, .2, .3) 0", "I[U3]"},
    {"I[U3(lambda=0.3*pi,theta=0.1*pi,phi=0.2*pi)] 0", "U3(.1, .2, .3) 0", "I[U3]"},
    {"I[U3(0.1, 0.2, 0.3)] 0", "U3(.1, .2, .3) 0", "I[U3]"},
    {"SPP[R_PAULI(theta=0.3*pi)] X0*Z1", "R_PAULI(.3) X0*Z1", "SPP[R_PAULI]"},
    {"SPP_DAG[R_PAULI(theta=0.3*pi)] X0 !X1", "R_PAULI(-.3) X0 !X1", "SPP_DAG[R_PAULI]"},
};

START_TEST(tags_are_the_gates_that_they_name) {
    prism_circuit *tagged = parse(tags[_i][0]), *named = parse(tags[_i][1]);
    assert_same_instructions(tagged, named);
    ck_assert_str_eq(rotation_name(tagged->instructions.items), tags[_i][2]);
    prism_circuit_destroy(tagged);
    prism_circuit_destroy(named);
}
END_TEST

static const char *const malformed[][2] = {
    {"H 0\nR_Z(0.25*pi) 0", ":2:10: the angles of R_Z are in half-turns"},
    {"R_X((1/2) * PI) 0", "half-turns"},
    {"U3(0, 0, \xcf\x80/2) 0", "half-turns"},
    {"R_Z() 0", "expected an angle in half-turns"},
    {"U3(1,,1) 0", "expected an angle"},
    {"R_Z 0", "R_Z takes 1 argument"},
    {"U3(1, 2, 3, 4) 0", "U3 takes 3 arguments"},
    {"T(.25) 0", "T takes 0 arguments"},
    {"R_Z(inf) 0", "finite"},
    {"T !0", "T takes plain numbers"},
    {"M 0\nR_ZZ(.1) rec[-1] 0", "R_ZZ takes plain numbers"},
    {"R_XX(.1) 3 3", "the pair '3 3' of R_XX has the same target twice"},
    {"CCZ 0 1 0", "the triple '0 1 0' of CCZ has the same target twice"},
    {"CCX 0 1 2 3 4", ":1:11: CCX takes targets in triples, and these two are left over"},
    {"DEPOLARIZE3(.1) 0", "this one is left over"},
    {"DEPOLARIZE3(1.5) 0 1 2", "probabilities from 0 to 1"},
    {"PAULI_CHANNEL_3(.1) 0 1 2", "takes 63 arguments"},
    {"R_PAULI(.1) X0*Z0", "not Hermitian"},
    {"EXP_VAL X0*Y0", "not Hermitian"},
    {"EXP_VAL 0", "EXP_VAL takes Paulis"},
    {"DISCARD rec[-1]", "before the first measurement"},

    {"H 0\nI[R_Z(theta=0.3)] 0", ":2:3: the tag of I[R_Z] needs its angles as in (theta=0.3*pi)"},
    {"I[R_Z(0.3*pi)] 0", "needs its angles"},
    {"I[R_Z(theta=0.3*pi] 0", "needs its angles"},
    {"I[R_Z(theta=0.3*pi)x] 0", "needs its angles"},
    {"I[R_Z(theta=*pi)] 0", "needs its angles"},
    {"I[R_Z(theta=1e999*pi)] 0", "needs its angles"},
    {"I[R_Z(phi=0.3*pi)] 0", "needs its angles"},
    {"I[R_Z()] 0", "needs its angles"},
    {"I[R_Z(] 0", "needs its angles"},
    {"I[U3(theta=1*pi, phi=1*pi)] 0", "lambda="},
    {"I[U3(theta=1*pi, phi=1*pi, phi=1*pi)] 0", "needs its angles"},
    {"I[U3(theta=1*pi, 1, 1)] 0", "needs its angles"},
    {"I[R_Z(theta=0.3*pi)](.1) 0", "takes 0 arguments"},
    {"SPP[R_Z(theta=0.3*pi)] Z0", "SPP cannot stand for the gate 'R_Z'"},
    {"II[R_XX(theta=0.3*pi)] 0 1", "II cannot stand for the gate 'R_XX'"},
};

START_TEST(mistakes_name_the_place_and_cause) {
    assert_refused(malformed[_i][0], PRISM_ERROR_PARSE, malformed[_i][1]);
}
END_TEST

static void channel_of_text(const char *text, noise_channel *channel) {
    prism_circuit *circuit = parse(text);
    noise_channel_of(circuit, circuit->instructions.items, channel);
    prism_circuit_destroy(circuit);
}

START_TEST(channels_on_triples_go_from_iix_to_zzz) {
    text_builder text;
    text_start(&text, "PAULI_CHANNEL_3(");
    for (int i = 1; i <= 63; i++) {
        TEXT_ADD(&text, "%de-4%s", i, i < 63 ? "," : ") 0 1 2");
    }
    noise_channel listed, uniform;
    channel_of_text(text_finish(&text), &listed);
    channel_of_text("DEPOLARIZE3(.63) 0 1 2", &uniform);
    free(text.text);
    ck_assert(listed.num_qubits == 3 && listed.num_outcomes == 63 && uniform.num_outcomes == 63);
    char previous[4] = "III";
    for (int i = 0; i < 63; i++) {
        const uint8_t *paulis = listed.outcomes[i].paulis;
        const char letters[4] = {pauli_letters[paulis[0]], pauli_letters[paulis[1]],
                                 pauli_letters[paulis[2]]};
        ck_assert_str_gt(letters, previous);
        memcpy(previous, letters, sizeof previous);
        ck_assert_mem_eq(uniform.outcomes[i].paulis, paulis, 3);
        ck_assert_double_eq_tol(listed.outcomes[i].probability, (i + 1) * 1e-4, 1e-17);
        ck_assert_double_eq_tol(uniform.outcomes[i].probability, 0.01, 1e-17);
    }
}
END_TEST

START_TEST(counts_are_those_of_the_unrolled_circuit) {
    prism_circuit *circuit =
        parse("R_Z(0) 9\nREPEAT 1000 {\nCCZ 0 1 2\nR_X(.5) 0\nM 0\n"
              "DISCARD rec[-1]\nDEPOLARIZE3(.1) 0 1 2 3 4 5\nEXP_VAL X0 Z1\n}");
    ck_assert_uint_eq(prism_circuit_num_qubits(circuit), 10);
    ck_assert_uint_eq(prism_circuit_num_gates(circuit), 8000);
    ck_assert_uint_eq(prism_circuit_num_detectors(circuit), 1000);
    ck_assert_uint_eq(prism_circuit_num_expectations(circuit), 2000);
    ck_assert_uint_eq(circuit->totals.rotations, 7000);
    ck_assert_uint_eq(circuit->totals.noise_sites, 2000);
    prism_circuit_destroy(circuit);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("near-Clifford dialect");
    TCase *tests = tcase_create("all");
    tcase_add_loop_test(tests, gates_become_rotations, 0, ARRAY_LENGTH(listings));
    tcase_add_loop_test(tests, tags_are_the_gates_that_they_name, 0, ARRAY_LENGTH(tags));
    tcase_add_loop_test(tests, mistakes_name_the_place_and_cause, 0, ARRAY_LENGTH(malformed));
    tcase_add_test(tests, channels_on_triples_go_from_iix_to_zzz);
    tcase_add_test(tests, counts_are_those_of_the_unrolled_circuit);
    suite_add_tcase(suite, tests);
    return suite;
}
