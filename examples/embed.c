/* Teleports a qubit, gate by gate, and checks that it arrives.
 *
 *   cc embed.c $(pkg-config --cflags --libs prismgpu) -lm -o embed */
#include <prismgpu.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE, ALICE, BOB, NUM_QUBITS };

static void check(prism_status status) {
    if (status != PRISM_OK) {
        (void)fprintf(stderr, "%s\n", prism_last_error());
        exit(EXIT_FAILURE);
    }
}

/* `draws` are two uniform numbers from the caller's own random stream. */
static void teleport(prism_statevector *state, const double draws[2]) {
    const double h = sqrt(0.5);
    const prism_complex hadamard[4] = {{h, 0}, {h, 0}, {h, 0}, {-h, 0}};
    const prism_complex x[4] = {{0, 0}, {1, 0}, {1, 0}, {0, 0}};
    const prism_complex z[4] = {{1, 0}, {0, 0}, {0, 0}, {-1, 0}};

    check(prism_statevector_apply_1q(state, ALICE, hadamard));
    check(prism_statevector_apply_cx(state, ALICE, BOB));
    check(prism_statevector_apply_cx(state, MESSAGE, ALICE));
    check(prism_statevector_apply_1q(state, MESSAGE, hadamard));

    bool needs_x = false, needs_z = false;
    check(prism_statevector_measure(state, ALICE, draws[0], &needs_x));
    check(prism_statevector_measure(state, MESSAGE, draws[1], &needs_z));
    if (needs_x) {
        check(prism_statevector_apply_1q(state, BOB, x));
    }
    if (needs_z) {
        check(prism_statevector_apply_1q(state, BOB, z));
    }
}

int main(void) {
    /* With no context given, the PRISM_* variables choose between the CPU and a GPU. */
    prism_statevector *state = NULL;
    check(prism_statevector_create(NULL, NUM_QUBITS, &state));

    const double angle = 1.2;
    check(prism_statevector_apply_pauli_rotation(state, (uint32_t[]){MESSAGE}, 1, "Y", angle));
    teleport(state, (double[]){0.3, 0.1});

    /* If the message arrived, undoing its rotation leaves Bob's qubit at 0. */
    double error = 1;
    check(prism_statevector_apply_pauli_rotation(state, (uint32_t[]){BOB}, 1, "Y", -angle));
    check(prism_statevector_probability_of_one(state, BOB, &error));
    printf("teleported on the %s with fidelity %.12f\n",
           prism_statevector_device(state) == PRISM_DEVICE_GPU ? "GPU" : "CPU", 1 - error);

    prism_statevector_destroy(state);
    return error < 1e-12 ? EXIT_SUCCESS : EXIT_FAILURE;
}
