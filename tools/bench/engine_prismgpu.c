/* prismgpu as a timed engine, through its public interface. */
#include "engine.h"
#include "gpu_watch.h"

#include <err.h>
#include <stdlib.h>

struct engine {
    prism_context *context;
    prism_statevector *state;
    prism_statevector_stats before_last_run;
    gpu_watch watch;
};

engine *engine_create(uint32_t num_qubits, int fusion) {
    if (fusion) {
        errx(EXIT_FAILURE, "--fusion is for peers: prismgpu has no such setting");
    }
    engine *self = calloc(1, sizeof *self);
    if (!self) {
        err(EXIT_FAILURE, "allocating");
    }
    check(prism_context_create(NULL, 0, &self->context));
    gpu_watch_start(&self->watch, self->context);
    check(prism_statevector_create(self->context, num_qubits, &self->state));
    report("on_gpu", prism_statevector_device(self->state) == PRISM_DEVICE_GPU);
    return self;
}

void engine_destroy(engine *self) {
    prism_statevector_destroy(self->state);
    prism_context_release(self->context);
    free(self);
}

void engine_end_warm_up(engine *self) {
    gpu_watch_end(&self->watch);
}

static prism_status apply(prism_statevector *state, const listed_gate *gate) {
    const uint32_t a = gate->qubits[0], b = gate->qubits[1];
    switch (gate->kind) {
    case GATE_MATRIX1:
        return prism_statevector_apply_1q(state, a, gate->entries);
    case GATE_MATRIX2:
        return prism_statevector_apply_2q(state, a, b, gate->entries);
    case GATE_DIAGONAL1:
    case GATE_DIAGONAL2:
        return prism_statevector_apply_diagonal(state, gate->qubits, gate->num_qubits,
                                                gate->entries);
    case GATE_CPHASE:
        return prism_statevector_apply_phase(state, (prism_controls){.ones = 1ULL << a | 1ULL << b},
                                             gate->entries[1]);
    case GATE_CX:
        return prism_statevector_apply_cx(state, a, b);
    case GATE_CZ:
        return prism_statevector_apply_cz(state, a, b);
    default:
        return prism_statevector_apply_swap(state, a, b);
    }
}

void engine_run(engine *self, const gate_list *circuit) {
    self->before_last_run = prism_statevector_get_stats(self->state);
    check(prism_statevector_clear(self->state));
    for (size_t i = 0; i < circuit->count; i++) {
        check(apply(self->state, &circuit->gates[i]));
    }
    check(prism_statevector_synchronize(self->state));
}

void engine_sample(engine *self, uint32_t shots, uint64_t seed) {
    const uint32_t num_qubits = prism_statevector_num_qubits(self->state);
    uint32_t qubits[64];
    for (uint32_t i = 0; i < num_qubits; i++) {
        qubits[i] = i;
    }
    prism_count *counts = NULL;
    size_t num_counts = 0;
    check(prism_statevector_sample(self->state, qubits, num_qubits, shots, seed, &counts,
                                   &num_counts));
    prism_counts_free(counts);
}

double engine_probability_of_one(engine *self, uint32_t qubit) {
    double probability = 0;
    check(prism_statevector_probability_of_one(self->state, qubit, &probability));
    return probability;
}

double engine_probability_of_index(engine *self, uint64_t index) {
    double probability = 0;
    check(prism_statevector_probabilities(self->state, index, 1, &probability));
    return probability;
}

void engine_report(engine *self) {
    const prism_statevector_stats total = prism_statevector_get_stats(self->state);
    const prism_statevector_stats *before = &self->before_last_run;
    report("passes", (double)(total.passes - before->passes));
    report("full_passes", total.full_passes - before->full_passes);
    report("steps", (double)(total.steps - before->steps));
    report("planning_seconds", total.planning_seconds - before->planning_seconds);
}
