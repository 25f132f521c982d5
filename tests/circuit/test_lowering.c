/* OpenQASM in Stim's opcodes, and the dialect's gates, against the gate table's matrices. */
#include "circuit/lowering.h"
#include "circuit/rotation.h"
#include "reading.h"
#include "support/complex_math.h"

#include <math.h>

enum { QUBITS = GATE_MAX_QUBITS, AMPLITUDES = 1 << QUBITS };

static void apply_gate(prism_statevector *state, const prism_circuit *circuit,
                       const instruction *step) {
    const gate_info *info = &gate_table[step->gate];
    const uint32_t *qubits = instruction_targets(circuit, step);
    prism_complex matrix[GATE_MAX_ENTRIES];
    gate_matrix(step->gate, instruction_arguments(circuit, step), matrix);
    uint64_t controls = 0;
    for (uint32_t i = 0; i < info->num_controls; i++) {
        controls |= UINT64_C(1) << qubits[i];
    }
    ASSERT_OK(prism_statevector_apply_matrix(state, qubits + info->num_controls, info->num_targets,
                                             matrix, (prism_controls){.ones = controls}));
}

static void apply_rotation(prism_statevector *state, const prism_circuit *circuit,
                           const instruction *step) {
    double half_turns = step->inverted ? -0.5 : 0.5;
    if (step->op != OP_PRODUCT_PHASE) {
        half_turns = instruction_arguments(circuit, step)[0];
        ck_assert(step->op == OP_ROTATION && !step->inverted && fabs(half_turns) < 1 &&
                  fmod(half_turns, 0.5) != 0);
    }
    uint32_t qubits[QUBITS];
    char letters[QUBITS + 1] = "";
    for (uint32_t i = 0; i < step->num_targets; i++) {
        qubits[i] = instruction_terms(circuit, step)[i].qubit;
        letters[i] = pauli_letters[instruction_terms(circuit, step)[i].pauli];
    }
    ASSERT_OK(prism_statevector_apply_pauli_rotation(state, qubits, step->num_targets, letters,
                                                     half_turns * M_PI));
}

static void evolve(prism_statevector *state, const prism_circuit *circuit, uint64_t seed,
                   prism_complex amplitudes[AMPLITUDES]) {
    for (int i = 0; i < AMPLITUDES; i++) {
        amplitudes[i].re = 0.5 + test_uniform(&seed);
        amplitudes[i].im = 2 * test_uniform(&seed) - 1;
    }
    ASSERT_OK(prism_statevector_import(state, amplitudes, AMPLITUDES));
    for (size_t i = 0; i < circuit->instructions.count; i++) {
        const instruction *step = &circuit->instructions.items[i];
        (step->op == OP_GATE ? apply_gate : apply_rotation)(state, circuit, step);
    }
    ASSERT_OK(prism_statevector_export(state, 0, AMPLITUDES, amplitudes));
}

/* On a random state, up to a global phase. */
static void assert_equivalent(const prism_circuit *a, const prism_circuit *b, const char *text) {
    prism_statevector *state = NULL;
    ASSERT_OK(prism_statevector_create(NULL, QUBITS, &state));
    prism_complex u[AMPLITUDES], v[AMPLITUDES], overlap = {0, 0};
    evolve(state, a, 1, u);
    evolve(state, b, 1, v);
    prism_statevector_destroy(state);
    for (int i = 0; i < AMPLITUDES; i++) {
        overlap.re += u[i].re * v[i].re + u[i].im * v[i].im;
        overlap.im += u[i].re * v[i].im - u[i].im * v[i].re;
    }
    const prism_complex phase = complex_phase(atan2(overlap.im, overlap.re));
    double error = 0;
    for (int i = 0; i < AMPLITUDES; i++) {
        const prism_complex turned = complex_product(u[i], phase);
        error += hypot(turned.re - v[i].re, turned.im - v[i].im);
    }
    ck_assert_msg(error < 1e-12, "off by %g: %s", error, text);
}

static prism_circuit *lower(const prism_circuit *qasm) {
    prism_circuit *lowered = NULL;
    ASSERT_OK(circuit_lower(qasm, &lowered, NULL));
    ck_assert_int_eq(lowered->format, PRISM_FORMAT_STIM);
    ck_assert_uint_eq(lowered->num_qubits, qasm->num_qubits);
    for (size_t i = 0; i < lowered->instructions.count; i++) {
        const instruction *step = &lowered->instructions.items[i];
        ck_assert(step->op != OP_GATE || step->num_arguments == 0);
    }
    return lowered;
}

static prism_circuit *parse_after_prelude(const char *statements) {
    char text[512];
    (void)snprintf(text, sizeof text, PRELUDE "%s", statements);
    return parse(text);
}

/* Multiples of pi/4 and their close neighbours take the special paths. */
static double random_angle(uint64_t *seed, int trial) {
    const double eighth_turns = (double)(test_random(seed) % 33) - 16;
    switch (trial % 2 ? test_random(seed) % 4 : 0) {
    case 0:
        return round(eighth_turns / 2) * M_PI_2;
    case 1:
        return eighth_turns * M_PI_4;
    case 2:
        return eighth_turns * M_PI_4 + 1e-10;
    default:
        return 20 * test_uniform(seed) - 10;
    }
}

START_TEST(every_gate_equals_its_matrix) {
    static const char *const operands[QUBITS] = {"r[0]", "q[1]", "r[1]", "q[0]", "q[2]"};
    const gate_info *info = &gate_table[_i];
    uint64_t seed = (uint64_t)_i;
    for (int trial = 0; trial <= 100 * info->num_parameters; trial++) {
        text_builder text;
        text_start(&text, PRELUDE);
        TEXT_ADD(&text, "%s(", info->name);
        for (uint32_t i = 0; i < info->num_parameters; i++) {
            TEXT_ADD(&text, "%s%.17g", i ? "," : "",
                     _i == GATE_U0 ? 1 : random_angle(&seed, trial));
        }
        for (uint32_t i = 0; i < gate_num_qubits(_i); i++) {
            TEXT_ADD(&text, "%s%s", i ? "," : ") ", operands[i]);
        }
        TEXT_ADD(&text, ";");
        prism_circuit *qasm = parse(text_finish(&text)), *lowered = lower(qasm);
        assert_equivalent(qasm, lowered, text.text);
        prism_circuit_destroy(qasm);
        prism_circuit_destroy(lowered);
        free(text.text);
    }
}
END_TEST

static const char *const twins[][2] = {
    {"T 0\nT_DAG 1", "t q[0]; tdg q[1];"},
    {"CCX 2 0 1", "ccx q[2], q[0], q[1];"},
    {"CCZ 2 0 1", "h q[1]; ccx q[2], q[0], q[1]; h q[1];"},
    {"U3(0.3, 1.45, -2.8) 1", "u3(0.3 * pi, 1.45 * pi, -2.8 * pi) q[1];"},
    {"U3(1, 0.5, -0.5) 1", "u3(pi, pi / 2, -pi / 2) q[1];"},
    {"R_XX(0.3) 0 1\nR_ZZ(1.5) 1 2", "rxx(0.3 * pi) q[0], q[1]; rzz(1.5 * pi) q[1], q[2];"},
};

START_TEST(the_dialect_has_the_gates_of_openqasm) {
    prism_circuit *stim = parse(twins[_i][0]), *qasm = parse_after_prelude(twins[_i][1]);
    assert_equivalent(stim, qasm, twins[_i][0]);
    prism_circuit_destroy(stim);
    prism_circuit_destroy(qasm);
}
END_TEST

static const struct {
    const char *text;
    uint64_t count;
} t_counts[] = {
    {"t q[0];", 1},
    {"rz(0.785398163397448) q[0];", 1},
    {"u3(pi / 2, 0, -3 * pi / 4 + pi) q[0];", 1},
    {"ch q[0], q[1];", 2},
    {"cp(pi / 2) q[0], q[1];", 3},
    {"rccx q[0], q[1], q[2];", 4},
    {"ccx q[0], q[1], q[2];", 7},
    {"cswap q[0], q[1], q[2];", 7},
    {"rz(1.5707963267949) q[0]; u2(0, pi) q; crx(pi) q, r; rzz(-pi / 2) q, r;", 0},
};

START_TEST(t_gates_are_exact_and_few) {
    prism_circuit *qasm = parse_after_prelude(t_counts[_i].text), *lowered = lower(qasm);
    ck_assert_uint_eq(lowered->totals.rotations, t_counts[_i].count);
    for (size_t i = 0; i < lowered->instructions.count; i++) {
        const instruction *step = &lowered->instructions.items[i];
        ck_assert_uint_eq(step->line, 2);
        if (step->op == OP_ROTATION) {
            ck_assert_double_eq(fabs(instruction_arguments(lowered, step)[0]), 0.25);
            ck_assert_str_eq(rotation_name(step),
                             gate_table[qasm->instructions.items[0].gate].name);
        }
    }
    prism_circuit_destroy(qasm);
    prism_circuit_destroy(lowered);
}
END_TEST

static const char *const listings[][2] = {
    {"h q[0]; reset q[1]; measure q[0] -> c[2];", "h 0; reset:Z 1; record:Z 0; "},
    {"creg d[1]; measure q[0] -> d[0]; measure q[1] -> c[0]; if (d == 1) x r;",
     "record:Z 0; record:Z 1; feedback:X 2 3; feedback:X 2 4; feedback:X 2 5; "},
    {"measure q[0] -> c[1]; measure q[1] -> c[1]; if (c == 2) rz(pi) r[0]; if (c == 2) id r[0];",
     "record:Z 0; record:Z 1; feedback:Z 1 3; "},
    {"measure q[0] -> c[1]; if (c == 0) y r[0];", "record:Z 0; y 3; feedback:Y 1 3; "},
    {"measure q[0] -> c[1]; if (c == 3) h r; if (c == 10) h r; h q[0];", "record:Z 0; h 0; "},
    {"if (c == 1) x r; if (c == 0) measure q -> c;", "record:Z 0; record:Z 1; record:Z 2; "},
    {"creg d[70]; measure q[0] -> d[64]; if (d == 18446744073709551616) x q[1];",
     "record:Z 0; feedback:X 1 1; "},
};

START_TEST(measurements_and_conditions_use_the_record) {
    prism_circuit *qasm = parse_after_prelude(listings[_i][0]), *lowered = lower(qasm);
    assert_listing(lowered, listings[_i][1]);
    prism_circuit_destroy(qasm);
    prism_circuit_destroy(lowered);
}
END_TEST

START_TEST(each_bit_has_its_last_entry) {
    prism_circuit *lowered = NULL;
    prism_circuit *qasm =
        parse_after_prelude("measure q[0] -> c[2]; measure q[1] -> c[0]; measure q[2] -> c[2];");
    uint32_t *entries = NULL;
    ASSERT_OK(circuit_lower(qasm, &lowered, &entries));
    ck_assert(entries[0] == 1 && entries[1] == LOWERING_NEVER_WRITTEN && entries[2] == 2);
    free(entries);
    prism_circuit_destroy(qasm);
    prism_circuit_destroy(lowered);
}
END_TEST

static const char *const refused[][2] = {
    {"measure q -> c;\nif (c == 1) x r;", "compares several"},
    {"measure q[0] -> c[0];\nif (c == 1) h r;", "guards something else"},
    {"measure q[0] -> c[0];\nif (c == 1) cx q, r;", "guards something else"},
    {"measure q[0] -> c[0];\nif (c == 0) t r;", "guards something else"},
    {"measure q[0] -> c[0];\nif (c == 1) reset r;", "guards something else"},
};

START_TEST(other_conditions_are_refused_by_line) {
    prism_circuit *qasm = parse_after_prelude(refused[_i][0]), *lowered = NULL;
    uint32_t *entries = NULL;
    ASSERT_FAILS(circuit_lower(qasm, &lowered, &entries), PRISM_ERROR_UNSUPPORTED, refused[_i][1]);
    ck_assert_ptr_nonnull(strstr(prism_last_error(), "in.qasm:3: "));
    ck_assert(!lowered && !entries);
    prism_circuit_destroy(qasm);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("lowering");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, every_gate_equals_its_matrix, 0, GATE_QASM_COUNT);
    tcase_add_loop_test(tests, the_dialect_has_the_gates_of_openqasm, 0, ARRAY_LENGTH(twins));
    tcase_add_loop_test(tests, t_gates_are_exact_and_few, 0, ARRAY_LENGTH(t_counts));
    tcase_add_loop_test(tests, measurements_and_conditions_use_the_record, 0,
                        ARRAY_LENGTH(listings));
    tcase_add_test(tests, each_bit_has_its_last_entry);
    tcase_add_loop_test(tests, other_conditions_are_refused_by_line, 0, ARRAY_LENGTH(refused));
    suite_add_tcase(suite, tests);
    return suite;
}
