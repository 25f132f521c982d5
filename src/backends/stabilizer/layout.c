#include "backends/stabilizer/executor.h"

enum { PART_ALIGNMENT = 256 };

typedef struct carving {
    char *memory;
    size_t used;
} carving;

static void *carve(carving *from, size_t bytes) {
    const size_t start = from->used;
    from->used += (bytes + PART_ALIGNMENT - 1) / PART_ALIGNMENT * PART_ALIGNMENT;
    return from->memory ? from->memory + start : NULL;
}

size_t tableau_lay_out(tableau_executor *executor, uint32_t qubits, prism_device device,
                       void *memory) {
    panel_arguments *panel = &executor->panel;
    tableau_view *view = &panel->view;
    const size_t columns = 2 * ((size_t)qubits + PANEL_SIZE);
    view->qubits = qubits;
    if (device == PRISM_DEVICE_GPU) {
        view->words = tableau_block_stride(qubits);
        view->chunks = view->words / GPU_CHUNK_WORDS;
        view->half_stride = view->words;
        view->slab_stride = SLAB_WORDS;
        view->phase_qubit_stride = 2 * (uint64_t)view->chunks;
        view->phase_chunk_stride = 2;
    } else {
        view->chunks = qubits ? (qubits - 1) / (64 * SLAB_WORDS) + 1 : 1;
        view->words = view->chunks * SLAB_WORDS;
        view->half_stride = SLAB_WORDS;
        view->slab_stride = 2 * columns * SLAB_WORDS;
        view->phase_qubit_stride = 2;
        view->phase_chunk_stride = (columns + 127) / 128 * 128; /* threads share no cache line */
    }
    const size_t half_bytes = view->words * sizeof(uint64_t);
    carving parts = {memory, 0};
    view->bits = carve(&parts, 2 * columns * half_bytes);
    view->column_phases = carve(&parts, (columns + 127) * view->chunks);
    view->row_phases = carve(&parts, 4 * half_bytes);
    if (device == PRISM_DEVICE_CPU) {
        view->empty = carve(&parts, view->phase_chunk_stride / 2 * view->chunks);
    }
    executor->state_bytes = parts.used;

    panel->state = carve(&parts, sizeof *panel->state);
    panel->row_sets = carve(&parts, half_bytes * 2 * 64);
    panel->row_masks = carve(&parts, half_bytes * 2 * PANEL_SIZE);
    panel->column_sets = carve(&parts, columns * sizeof(uint64_t));
    if (device == PRISM_DEVICE_GPU) {
        view->outcomes = carve(&parts, OUTCOME_SLOTS);
    }
    return parts.used;
}
