#include "exhibits.h"

#include "draft.h"

/* No multiple of a quarter. */
static double draw_angle(uint64_t *seed) {
    return 0.03 + 0.25 * draw_below(seed, 8) + 0.19 * test_uniform(seed);
}

/* With one of `letters` on `sure`, and each of the others with a chance of one in `sparsity`. */
static void say_product(draft *text, uint64_t *seed, uint32_t width, uint32_t sure,
                        const char *letters, uint32_t sparsity) {
    const char *joint = " ";
    for (uint32_t qubit = 0; qubit < width; qubit++) {
        if (qubit == sure || draw_below(seed, sparsity) == 0) {
            say(text, "%s%c%u", joint, letters[draw_below(seed, strlen(letters))], qubit);
            joint = "*";
        }
    }
    say(text, "\n");
}

static void say_heralded_error(draft *text, uint32_t qubit, char letter, double probability) {
    say(text, "HERALDED_PAULI_CHANNEL_1(0, %g, 0, %g) %u\n", letter == 'X' ? probability : 0,
        letter == 'Z' ? probability : 0, qubit);
}

static void say_dense_layer(draft *text, uint64_t *seed, uint32_t width) {
    static const char *const LETTERS[] = {"X", "XYZ", "Z"};
    const uint32_t ends[] = {0, width - 1, draw_below(seed, width)};
    for (size_t i = 0; i < ARRAY_LENGTH(LETTERS); i++) {
        say_heralded_error(text, ends[i], i % 2 ? 'X' : 'Z', 0.3);
        for (size_t j = 0; j < ARRAY_LENGTH(ends); j++) {
            say(text, "R_PAULI(%.3f)", j == 1 ? 0.25 : draw_angle(seed));
            say_product(text, seed, width, ends[j], LETTERS[i], j == i ? width : 2);
        }
        say(text, "EXP_VAL");
        say_product(text, seed, width, ends[i], LETTERS[i], 3);
    }
}

char *wide_circuit(uint32_t width, uint64_t seed) {
    draft text = {0};
    if (width == 0) {
        say(&text, "H 0\nCX 0 1\nHERALDED_ERASE(0.5) 1\nEXP_VAL X0*X1 Y0*Y1 Z0\nM 0\nEXP_VAL Z1\n");
        return text.items;
    }
    for (uint32_t qubit = 0; qubit < width; qubit++) {
        say(&text, "R_X(%.3f) %u\n", draw_angle(&seed), qubit);
    }
    /* No order of operations avoids the full width here. */
    say(&text, "EXP_VAL");
    say_product(&text, &seed, width, 0, "YZ", 1);
    say_dense_layer(&text, &seed, width);
    for (size_t i = 0; i < 2; i++) {
        const uint32_t qubit = i ? draw_below(&seed, width) : 0;
        say(&text, "MPP");
        say_product(&text, &seed, width, qubit, i ? "XYZ" : "X", 2);
        say(&text, "DETECTOR rec[-1]\nCZ rec[-1] %u\nR_Y(0.3) %u\nT %u\n", qubit, qubit, qubit);
    }
    say_dense_layer(&text, &seed, width);
    uint32_t *order = all_qubits(width, &seed);
    for (uint32_t i = 0; i < width; i++) {
        if (i == width / 2 || i == width - 1) {
            say(&text, "EXP_VAL X%u Z%u\n", order[i], order[width - 1]);
        }
        say(&text, "M%s %u\n", (const char *[]){"X", "Y", ""}[draw_below(&seed, 3)], order[i]);
    }
    say(&text, "DETECTOR rec[-1] rec[-2]\nOBSERVABLE_INCLUDE(0) rec[-1]\n");
    free(order);
    return text.items;
}

char *branching_circuit(unsigned rounds, double noise) {
    draft text = {0};
    uint64_t seed = rounds;
    for (unsigned round = 0; round < rounds; round++) {
        say(&text, "R_XX(%.3f) 1 2\n", draw_angle(&seed));
        say(&text, "R_Y(%.3f) 0\nR_PAULI(0.2) Y0*Z%u\n", 0.3 + 0.3 * test_uniform(&seed),
            1 + round % 2);
        if (noise > 0) {
            say_heralded_error(&text, 1, 'X', noise);
        }
        say(&text, "MR 0\nCZ rec[-1] 2\nR_Y(0.15) 1\n");
        if (round % 50 == 49) {
            say(&text, "DETECTOR rec[-1] rec[-2]\nEXP_VAL Z1 X1*Y2\n");
        }
    }
    say(&text, "M 1\nOBSERVABLE_INCLUDE(0) rec[-1]\n");
    return text.items;
}

/* The rotations of qubit 0 meet across measurements that commute with them, across one that does
 * not, and across feedback from coins. Qubit 1 is entangled with it all along. */
char *long_circuit(unsigned rounds) {
    static const char *const STAGES[] = {"T 0\nR_Y(0.2) 1\n", "T 0\nEXP_VAL X0*X1\nR_X(0.3) 0\n",
                                         "MPP Z0*Y1\nR_X(-0.3) 0\nR_ZZ(0.4) 0 1\n"};
    draft text = {0};
    say(&text, "H 0\nCX 0 1\nR_XX(0.1) 0 1\n");
    for (size_t stage = 0; stage < ARRAY_LENGTH(STAGES); stage++) {
        say(&text, "%sREPEAT %u {\n", STAGES[stage], rounds);
        say_heralded_error(&text, stage % 2, stage == 2 ? 'Z' : 'X', 0.7 / rounds);
        say(&text, "%s\n", stage == 1 ? "MX 2\nCY rec[-1] 0\nM 2" : "M 2\nMPP Z0*Z1");
        say(&text, "DETECTOR rec[-1] rec[-3]\n}\n");
    }
    say(&text, "T 0\nEXP_VAL X0*X1 Y0 Z1\nMX 0 1\nOBSERVABLE_INCLUDE(0) rec[-1] rec[-2]\n");
    return text.items;
}

char *coherent_circuit(uint32_t distance, unsigned rounds) {
    const uint32_t qubits = 2 * distance - 1;
    draft text = {0};
    uint64_t seed = distance;
    for (unsigned round = 0; round < rounds; round++) {
        for (uint32_t qubit = 0; qubit < qubits; qubit++) {
            say(&text, "R_X(%.3f) %u\n", 0.05 + 0.2 * test_uniform(&seed), qubit);
        }
        say_heralded_error(&text, draw_below(&seed, qubits), round % 2 ? 'X' : 'Z', 0.2);
        for (uint32_t check = 1; check < qubits; check += 2) {
            say(&text, "CX %u %u %u %u\nMR %u\n", check - 1, check, check + 1, check, check);
            say(&text, "DETECTOR rec[-1] rec[-%u]\n", round ? distance + 1 : 2);
        }
        say(&text, "CZ rec[-1] 0\n");
    }
    for (uint32_t qubit = 0; qubit < qubits; qubit += 2) {
        say(&text, "M %u\n", qubit);
    }
    say(&text, "OBSERVABLE_INCLUDE(0) rec[-1]\n");
    return text.items;
}

char *checking_circuit(unsigned rounds, unsigned checks_per_round, double noise) {
    draft text = {0};
    say(&text, "RX 0\nT 0\nCX 0 1 0 2\nREPEAT %u {\nREPEAT %u {\n", rounds, checks_per_round);
    say(&text, "DEPOLARIZE2(%g) 0 1\nMZZ(%g) 0 1\nDETECTOR rec[-1]\n}\n", noise, noise);
    say(&text, "DEPOLARIZE1(%g) 2\nT_DAG 0 1\nT 2\nMPP X0*X1*X2\nT 0 1\nT_DAG 2\n", noise);
    say(&text, "DETECTOR rec[-1]\n}\nPAULI_CHANNEL_1(%g, 0, %g) 1\nT_DAG 1\n", noise, noise);
    say(&text, "EXP_VAL X0*X1*X2\nMX 0 1 2\nDETECTOR rec[-1]\n");
    say(&text, "OBSERVABLE_INCLUDE(0) rec[-1] rec[-2] rec[-3]\nOBSERVABLE_INCLUDE(1) rec[-4]\n");
    return text.items;
}

char *twisted_circuit(uint32_t width) {
    draft text = {0};
    for (uint32_t qubit = 0; qubit < width; qubit++) {
        say(&text, "R_Y(%g) %u\n", TILT, qubit);
    }
    say_heralded_error(&text, width - 1, 'X', 0.5);
    say(&text, "R_PAULI(%g)", TWIST);
    say_product(&text, &(uint64_t){0}, width, 0, "Z", 1);
    say(&text, "EXP_VAL X0 Y0\nM %u\nEXP_VAL X0 Y0\n", width - 1);
    return text.items;
}
