/* The executor that keeps the tableau on the GPU. */
#include "backends/stabilizer/cliffords.h"
#include "backends/stabilizer/executor.h"
#include "backends/stabilizer/layers.h"
#include "context/gpu.h"
#include "kernels/fill_words.h"
#include "kernels/tableau_launch.h"
#include "support/error.h"

enum {
    /* One block for each chunk runs a layer this narrow sooner than a launch could begin. */
    NARROW_LAYER = 4 * GATE_WARPS,
    GATE_BLOCKS_PER_MULTIPROCESSOR = 3,
    SWEEP_BLOCKS_PER_MULTIPROCESSOR = 3,
    FILL_BLOCKS_PER_MULTIPROCESSOR = 16
};

_Static_assert(sizeof(layer_arguments) <= 4096, "older drivers pass no more to a kernel");

typedef struct gpu_tableau {
    tableau_executor base;
    gpu_stream *stream;
    unsigned multiprocessors;
    gpu_buffer memory, work; /* `work` holds the running gates, or the batch */
    gate_layers layers;
} gpu_tableau;

static gpu_tableau *as_gpu(tableau_executor *self) {
    return (gpu_tableau *)self;
}

static uint32_t blocks_for(uint64_t items, uint32_t per_block) {
    return items ? (uint32_t)((items - 1) / per_block + 1) : 1;
}

static gpu_grid thread_grid(uint64_t threads) {
    return (gpu_grid){blocks_for(threads, TABLEAU_THREADS), TABLEAU_THREADS, 0};
}

/* Blocks for a kernel whose warps share out `items` within each chunk. */
static uint32_t chunk_blocks(const gpu_tableau *gpu, uint32_t items, uint32_t warps,
                             uint32_t per_multiprocessor) {
    const uint32_t chunks = gpu->base.panel.view.chunks;
    const uint32_t useful = blocks_for(items, warps);
    const uint32_t fitting = gpu->multiprocessors * per_multiprocessor / chunks;
    return chunks * (useful < fitting ? useful : fitting + !fitting);
}

static void gpu_destroy(tableau_executor *self) {
    gpu_tableau *gpu = as_gpu(self);
    if (gpu->stream) {
        gpu_buffer_free(gpu->stream, &gpu->memory);
        gpu_buffer_free(gpu->stream, &gpu->work);
        gpu_stream_release(gpu->stream);
    }
    gate_layers_free(&gpu->layers);
    free(gpu);
}

static prism_status gpu_finish(tableau_executor *self) {
    return gpu_stream_wait(as_gpu(self)->stream);
}

static prism_status gpu_clear(tableau_executor *self) {
    gpu_tableau *gpu = as_gpu(self);
    const tableau_view *view = &self->panel.view;
    const fill_words_arguments zeros = {view->bits, self->state_bytes / sizeof *view->bits, 0};
    const uint32_t useful = blocks_for(zeros.count, 16 * FILL_WORDS_THREADS);
    const uint32_t most = gpu->multiprocessors * FILL_BLOCKS_PER_MULTIPROCESSOR;
    TRY(gpu_launch(gpu->stream, KERNEL_fill_words,
                   (gpu_grid){useful < most ? useful : most, FILL_WORDS_THREADS, 0}, &zeros));
    return gpu_launch(gpu->stream, KERNEL_tableau_identity, thread_grid(view->qubits), view);
}

/* Sends two arrays to the work buffer, and says where the second went. */
static prism_status upload_work(gpu_tableau *gpu, const void *first, size_t first_bytes,
                                const uint32_t *second, size_t second_count,
                                const uint32_t **place) {
    const size_t bytes = first_bytes + second_count * sizeof *second;
    if (bytes > gpu->work.bytes) {
        TRY(gpu_buffer_reserve(gpu->stream, &gpu->work, 2 * bytes));
    }
    char *after = (char *)gpu->work.memory + first_bytes;
    *place = (const uint32_t *)after;
    TRY(gpu_upload(gpu->stream, gpu->work.memory, first, first_bytes));
    return gpu_upload(gpu->stream, after, second, second_count * sizeof *second);
}

static prism_status gpu_run_gates(tableau_executor *self, const tableau_gate *gates, size_t count) {
    gpu_tableau *gpu = as_gpu(self);
    gate_layers *layers = &gpu->layers;
    TRY(gate_layers_sort(layers, self->panel.view.qubits, gates, count));
    const uint32_t *starts = layers->starts.items;
    layer_arguments arguments = {.view = self->panel.view,
                                 .actions = clifford_tables_get()->actions};
    TRY(upload_work(gpu, layers->gates.items, count * sizeof *gates, starts, layers->starts.count,
                    &arguments.layer_starts));
    arguments.gates = gpu->work.memory;

    for (const uint32_t *last = starts + layers->starts.count - 1; starts < last;) {
        uint32_t narrow = 0;
        while (starts + narrow < last && starts[narrow + 1] - starts[narrow] <= NARROW_LAYER) {
            narrow++;
        }
        arguments.layer_count = narrow ? narrow : 1;
        const uint32_t width = narrow ? 1 : starts[1] - starts[0];
        const gpu_grid grid = {chunk_blocks(gpu, width, GATE_WARPS, GATE_BLOCKS_PER_MULTIPROCESSOR),
                               32 * GATE_WARPS, GATE_SHARED_BYTES};
        TRY(gpu_launch(gpu->stream, KERNEL_tableau_layers, grid, &arguments));
        starts += arguments.layer_count;
        arguments.layer_starts += arguments.layer_count;
    }
    return PRISM_OK;
}

static prism_status gpu_load_batch(tableau_executor *self, const measurement_batch *batch) {
    gpu_tableau *gpu = as_gpu(self);
    measurement_batch *loaded = &self->panel.batch;
    *loaded = *batch;
    TRY(upload_work(gpu, batch->measurements, batch->count * sizeof *batch->measurements,
                    batch->columns, batch->column_count, &loaded->columns));
    loaded->measurements = gpu->work.memory;
    return PRISM_OK;
}

static prism_status gpu_evaluate(tableau_executor *self) {
    const evaluate_arguments arguments = {self->panel.view, self->panel.batch};
    return gpu_launch(as_gpu(self)->stream, KERNEL_tableau_evaluate,
                      thread_grid(32ULL * arguments.batch.count), &arguments);
}

static prism_status gpu_run_panel(tableau_executor *self) {
    gpu_tableau *gpu = as_gpu(self);
    const panel_arguments *panel = &self->panel;
    const uint64_t words = panel->view.words;
    const uint32_t qubits = panel->view.qubits + panel->count;
    const struct {
        gpu_kernel kernel;
        gpu_grid grid;
    } stages[] = {
        {KERNEL_tableau_panel_load, thread_grid(panel->count * words)},
        {KERNEL_tableau_panel_words, thread_grid(words * 2 * 32)},
        {KERNEL_tableau_panel_find_pivots, {1, LONE_BLOCK_THREADS, LONE_BLOCK_SHARED_BYTES}},
        {KERNEL_tableau_panel_masks, thread_grid(64 * words + qubits)},
        {KERNEL_tableau_panel_sweep,
         {chunk_blocks(gpu, qubits, 4 * SWEEP_WARPS, SWEEP_BLOCKS_PER_MULTIPROCESSOR),
          32 * SWEEP_WARPS, SWEEP_SHARED_BYTES}},
        {KERNEL_tableau_panel_factors, {1, 2 * PANEL_SIZE, LONE_BLOCK_SHARED_BYTES}},
        {KERNEL_tableau_panel_finish, thread_grid(32ULL * PANEL_SIZE + 2 * (64 * words + qubits))},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(stages); i++) {
        TRY(gpu_launch(gpu->stream, stages[i].kernel, stages[i].grid, panel));
    }
    return PRISM_OK;
}

static prism_status gpu_multiply_rows(tableau_executor *self, row_name target, row_name source) {
    const row_product_arguments arguments = {self->panel.view, target, source};
    return gpu_launch(as_gpu(self)->stream, KERNEL_tableau_row_product,
                      (gpu_grid){1, LONE_BLOCK_THREADS, LONE_BLOCK_SHARED_BYTES}, &arguments);
}

static prism_status gpu_read(tableau_executor *self, void *host, const void *own, size_t bytes) {
    return gpu_download(as_gpu(self)->stream, host, own, bytes);
}

static prism_status gpu_write(tableau_executor *self, void *own, const void *host, size_t bytes) {
    return gpu_upload(as_gpu(self)->stream, own, host, bytes);
}

static prism_status gpu_move_columns(tableau_executor *self, column_block block, bool to_host) {
    uint64_t *own = column_word(&self->panel.view, 2 * block.first_qubit, 0, 0);
    const size_t bytes = 4 * block.stride * block.count * sizeof *own;
    return to_host ? gpu_read(self, block.words, own, bytes)
                   : gpu_write(self, own, block.words, bytes);
}

static prism_status gpu_copy_from(tableau_executor *self, const tableau_executor *other) {
    TRY(gpu_copy(as_gpu(self)->stream, self->panel.view.bits, other->panel.view.bits,
                 self->state_bytes));
    return gpu_finish(self); /* before the other's stream may change it */
}

static const tableau_operations GPU_OPERATIONS = {
    .destroy = gpu_destroy,
    .finish = gpu_finish,
    .clear = gpu_clear,
    .run_gates = gpu_run_gates,
    .load_batch = gpu_load_batch,
    .evaluate = gpu_evaluate,
    .run_panel = gpu_run_panel,
    .multiply_rows = gpu_multiply_rows,
    .read = gpu_read,
    .write = gpu_write,
    .move_columns = gpu_move_columns,
    .copy_from = gpu_copy_from,
};

prism_status tableau_gpu_create(prism_context *context, uint32_t qubits, tableau_executor **made) {
    gpu_tableau *gpu = NULL;
    TRY(ALLOCATE(&gpu, 1));
    gpu->base.operations = &GPU_OPERATIONS;
    gpu->base.unasked_batch = PANEL_SIZE;
    gpu->multiprocessors = gpu_get_properties(context)->multiprocessors;
    prism_status status = gpu_stream_acquire(context, &gpu->stream);
    if (status == PRISM_OK) {
        status = gpu_buffer_reserve(gpu->stream, &gpu->memory,
                                    tableau_lay_out(&gpu->base, qubits, PRISM_DEVICE_GPU, NULL));
    }
    if (status != PRISM_OK) {
        gpu_destroy(&gpu->base);
        return status;
    }
    (void)tableau_lay_out(&gpu->base, qubits, PRISM_DEVICE_GPU, gpu->memory.memory);
    *made = &gpu->base;
    return PRISM_OK;
}
