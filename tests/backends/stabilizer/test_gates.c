/* Each gate does what its unitary does on the statevector backend. */
#include "pauli_map.h"
#include "twin.h"

#include <complex.h>
#include <math.h>

/* Two qubits are each entangled with one that no gate touches, so the state pins the gate down. */
enum { QUBITS = 4, AMPLITUDES = 1 << QUBITS };

typedef struct pair {
    prism_tableau *tableau;
    prism_statevector *state;
} pair;

static void apply_both(pair *self, prism_clifford gate, uint32_t a, uint32_t b) {
    prism_complex unitary[16];
    clifford_unitary(gate, unitary);
    MUST(prism_statevector_apply_2q(self->state, a, b, unitary));
    MUST(prism_tableau_apply(self->tableau, gate, (const uint32_t[]){a, b},
                             prism_clifford_num_qubits(gate)));
}

static void entangle(pair *self) {
    MUST(prism_tableau_clear(self->tableau));
    MUST(prism_statevector_clear(self->state));
    for (uint32_t qubit = 0; qubit < 2; qubit++) {
        apply_both(self, PRISM_GATE_H, qubit, qubit + 2);
        apply_both(self, PRISM_GATE_CX, qubit, qubit + 2);
    }
}

/* Of a line such as "-XZ_Y". */
static double expectation(const prism_complex *amplitudes, const char *line) {
    double complex sum = 0;
    for (unsigned from = 0; from < AMPLITUDES; from++) {
        double complex term = amplitudes[from].re + I * amplitudes[from].im;
        unsigned to = from;
        for (unsigned qubit = 0; qubit < QUBITS; qubit++) {
            const char pauli = line[1 + qubit];
            to ^= (unsigned)(pauli == 'X' || pauli == 'Y') << qubit;
            term *= (pauli == 'Z' || pauli == 'Y') && from >> qubit & 1 ? -1 : 1;
            term *= pauli == 'Y' ? I : 1;
        }
        sum += (amplitudes[to].re - I * amplitudes[to].im) * term;
    }
    return line[0] == '-' ? -creal(sum) : creal(sum);
}

static void assert_stabilized(pair *self, const char *name) {
    prism_complex amplitudes[AMPLITUDES];
    char text[QUBITS * (QUBITS + 2) + 1];
    MUST(prism_statevector_export(self->state, 0, AMPLITUDES, amplitudes));
    MUST(prism_tableau_stabilizers(self->tableau, 0, QUBITS, text));
    for (const char *line = text; *line; line += QUBITS + 2) {
        const double value = expectation(amplitudes, line);
        ck_assert_msg(value > 1 - 1e-12, "after %s, %.5s has expectation %g", name, line, value);
    }
}

static void check_product_phases(pair *self) {
    for (unsigned choice = 0; choice < 32; choice++) {
        const prism_pauli_term terms[] = {{0, choice % 4}, {1, choice / 4 % 4}};
        const char paulis[] = {"IXZY"[terms[0].pauli], "IXZY"[terms[1].pauli], 0};
        const bool inverse = choice / 16;
        entangle(self);
        MUST(prism_tableau_apply_product_phase(self->tableau, terms, 2, inverse));
        MUST(prism_statevector_apply_pauli_rotation(self->state, (const uint32_t[]){0, 1}, 2,
                                                    paulis, inverse ? -M_PI_2 : M_PI_2));
        assert_stabilized(self, paulis);
    }
}

START_TEST(stabilizers_stabilize_the_statevector) {
    prism_context *context = test_context(NULL, 0), *cpu = cpu_context();
    pair subject = {0};
    ASSERT_OK(prism_tableau_create(context, QUBITS, &subject.tableau));
    ASSERT_OK(prism_statevector_create(cpu, QUBITS, &subject.state));
    for (prism_clifford gate = 0; gate < PRISM_CLIFFORD_COUNT; gate++) {
        for (uint32_t first = 0; first < 2; first++) {
            entangle(&subject);
            apply_both(&subject, gate, first, 1 - first);
            assert_stabilized(&subject, prism_clifford_name(gate));
        }
    }
    check_product_phases(&subject);
    prism_statevector_destroy(subject.state);
    prism_tableau_destroy(subject.tableau);
    prism_context_release(cpu);
    prism_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return suite_of("stabilizer gates",
                    (const TTest *[]){stabilizers_stabilize_the_statevector, NULL});
}
