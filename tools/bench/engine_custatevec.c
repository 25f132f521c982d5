/* cuStateVec's Ex updater as a timed engine. bench.py compiles this file when asked for the peer.
 */
#include "engine.h"

#include <custatevecEx.h>
#include <err.h>
#include <stdlib.h>

struct engine {
    custatevecExStateVectorDescriptor_t state;
    custatevecExSVUpdaterDescriptor_t updater;
    int32_t num_qubits, wires[64];
};

#define CHECK(call) check((call), #call)

static void check(custatevecStatus_t status, const char *call) {
    if (status != CUSTATEVEC_STATUS_SUCCESS) {
        errx(EXIT_FAILURE, "%s: %s", custatevecGetErrorString(status), call);
    }
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) {
        err(EXIT_FAILURE, "allocating");
    }
    return memory;
}

engine *engine_create(uint32_t num_qubits, int fusion) {
    engine *self = allocate(1, sizeof *self);
    self->num_qubits = (int32_t)num_qubits;
    for (int32_t i = 0; i < self->num_qubits; i++) {
        self->wires[i] = i;
    }

    custatevecExDictionaryDescriptor_t config = NULL;
    CHECK(custatevecExConfigureStateVectorSingleDevice(&config, CUDA_C_64F, self->num_qubits,
                                                       self->num_qubits, 0, 0));
    CHECK(custatevecExStateVectorCreateSingleProcess(&self->state, config, NULL, 0, NULL));
    CHECK(custatevecExDictionaryDestroy(config));

    const custatevecExSVUpdaterConfigItem_t item = {
        .name = CUSTATEVEC_EX_SVUPDATER_CONFIG_DENSE_FUSION_SIZE, .value.int32 = fusion};
    CHECK(custatevecExConfigureSVUpdater(&config, CUDA_C_64F, fusion ? &item : NULL, fusion != 0));
    CHECK(custatevecExSVUpdaterCreate(&self->updater, config, NULL));
    CHECK(custatevecExDictionaryDestroy(config));
    return self;
}

void engine_destroy(engine *self) {
    CHECK(custatevecExSVUpdaterDestroy(self->updater));
    CHECK(custatevecExStateVectorDestroy(self->state));
    free(self);
}

void engine_end_warm_up(engine *self) {
    (void)self;
}

/* The gate's first `controls` qubits are controls, and the rest targets. */
static void enqueue(engine *self, const listed_gate *gate, const prism_complex *matrix,
                    custatevecExMatrixType_t type, int32_t controls) {
    const int32_t wires[2] = {(int32_t)gate->qubits[0], (int32_t)gate->qubits[1]};
    CHECK(custatevecExSVUpdaterEnqueueMatrix(
        self->updater, matrix, CUDA_C_64F, type, CUSTATEVEC_MATRIX_LAYOUT_ROW, 0, wires + controls,
        (int32_t)gate->num_qubits - controls, controls ? wires : NULL, NULL, controls));
}

static void enqueue_gate(engine *self, const listed_gate *gate) {
    static _Alignas(16) const prism_complex X[4] = {[1] = {1, 0}, [2] = {1, 0}};
    static _Alignas(16) const prism_complex Z[2] = {{1, 0}, {-1, 0}};
    static _Alignas(16)
        const prism_complex SWAP[16] = {[0] = {1, 0}, [6] = {1, 0}, [9] = {1, 0}, [15] = {1, 0}};
    switch (gate->kind) {
    case GATE_MATRIX1:
    case GATE_MATRIX2:
        enqueue(self, gate, gate->entries, CUSTATEVEC_EX_MATRIX_DENSE, 0);
        break;
    case GATE_DIAGONAL1:
    case GATE_DIAGONAL2:
        enqueue(self, gate, gate->entries, CUSTATEVEC_EX_MATRIX_DIAGONAL, 0);
        break;
    case GATE_CPHASE:
        enqueue(self, gate, gate->entries, CUSTATEVEC_EX_MATRIX_DIAGONAL, 1);
        break;
    case GATE_CX:
        enqueue(self, gate, X, CUSTATEVEC_EX_MATRIX_DENSE, 1);
        break;
    case GATE_CZ:
        enqueue(self, gate, Z, CUSTATEVEC_EX_MATRIX_DIAGONAL, 1);
        break;
    default:
        enqueue(self, gate, SWAP, CUSTATEVEC_EX_MATRIX_DENSE, 0);
    }
}

void engine_run(engine *self, const gate_list *circuit) {
    CHECK(custatevecExStateVectorSetZeroState(self->state));
    CHECK(custatevecExSVUpdaterClear(self->updater));
    for (size_t i = 0; i < circuit->count; i++) {
        enqueue_gate(self, &circuit->gates[i]);
    }
    CHECK(custatevecExSVUpdaterApply(self->updater, self->state, NULL, 0));
    CHECK(custatevecExStateVectorSynchronize(self->state));
}

void engine_sample(engine *self, uint32_t shots, uint64_t seed) {
    double *uniforms = allocate(shots, sizeof *uniforms);
    custatevecIndex_t *outcomes = allocate(shots, sizeof *outcomes);
    srand48((long)seed);
    for (uint32_t i = 0; i < shots; i++) {
        uniforms[i] = drand48();
    }
    CHECK(custatevecExSample(self->state, outcomes, self->wires, self->num_qubits, uniforms,
                             (int32_t)shots, CUSTATEVEC_SAMPLER_OUTPUT_ASCENDING_ORDER, NULL));
    CHECK(custatevecExStateVectorSynchronize(self->state));
    free(outcomes);
    free(uniforms);
}

double engine_probability_of_one(engine *self, uint32_t qubit) {
    double weights[2] = {0};
    CHECK(custatevecExAbs2SumArray(self->state, weights, &self->wires[qubit], 1, NULL, NULL, 0));
    CHECK(custatevecExStateVectorSynchronize(self->state));
    return weights[1];
}

/* By wires, since the updater is free to reorder the index bits in memory. */
double engine_probability_of_index(engine *self, uint64_t index) {
    int32_t bits[64] = {0};
    for (int32_t i = 0; i < self->num_qubits; i++) {
        bits[i] = (int32_t)(index >> i & 1);
    }
    double weights[2] = {0};
    CHECK(custatevecExAbs2SumArray(self->state, weights, self->wires, 1, bits + 1, self->wires + 1,
                                   self->num_qubits - 1));
    CHECK(custatevecExStateVectorSynchronize(self->state));
    return weights[bits[0]];
}

void engine_report(engine *self) {
    (void)self;
    report("version", (double)custatevecGetVersion());
}
