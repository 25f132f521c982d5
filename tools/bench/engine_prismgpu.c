/* prismgpu as a timed engine, through its public interface. */
#include "engine.h"
#include "prismgpu.h"

#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

struct engine {
    prism_context *context;
    prism_statevector *state;
    prism_statevector_stats before_last_run;

    /* Scratch memory may come and go within a call, so a thread watches it during the warm-up.
     * The figures cover the whole GPU, other programs included. */
    bool on_gpu;
    pthread_t watcher;
    atomic_bool watching;
    uint64_t free_at_start, least_free;
};

static void check(prism_status status) {
    if (status != PRISM_OK) {
        errx(EXIT_FAILURE, "%s", prism_last_error());
    }
}

static prism_gpu_info gpu_info(engine *self) {
    prism_gpu_info info;
    check(prism_context_gpu_info(self->context, &info));
    return info;
}

static void *watch_device_memory(void *argument) {
    engine *self = argument;
    for (bool more = true; more;) {
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
        more = atomic_load(&self->watching);
        const uint64_t free_now = gpu_info(self).free_memory;
        if (free_now < self->least_free) {
            self->least_free = free_now;
        }
    }
    return NULL;
}

engine *engine_create(uint32_t num_qubits, int fusion) {
    if (fusion) {
        errx(EXIT_FAILURE, "--fusion is for peers: prismgpu has no such setting");
    }
    engine *self = calloc(1, sizeof *self);
    if (!self) {
        err(EXIT_FAILURE, "allocating");
    }
    check(prism_context_create(NULL, 0, &self->context));
    if (prism_context_start_gpu(self->context) == PRISM_OK) {
        report("start_seconds", prism_context_setup_seconds(self->context));
        const prism_gpu_info info = gpu_info(self);
        report("module_seconds", info.module_seconds);
        report("module_from_cache", info.module_from_cache);
        self->free_at_start = self->least_free = info.free_memory;
    }

    check(prism_statevector_create(self->context, num_qubits, &self->state));
    self->on_gpu = prism_statevector_device(self->state) == PRISM_DEVICE_GPU;
    report("on_gpu", self->on_gpu);
    atomic_init(&self->watching, true);
    if (self->on_gpu && pthread_create(&self->watcher, NULL, watch_device_memory, self) != 0) {
        errx(EXIT_FAILURE, "cannot start a thread");
    }
    return self;
}

void engine_destroy(engine *self) {
    prism_statevector_destroy(self->state);
    prism_context_release(self->context);
    free(self);
}

void engine_end_warm_up(engine *self) {
    if (!self->on_gpu) {
        return;
    }
    atomic_store(&self->watching, false);
    pthread_join(self->watcher, NULL);
    report("peak_device_bytes", (double)(self->free_at_start - self->least_free));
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
