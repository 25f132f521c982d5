/* The executor that keeps the amplitudes on the GPU. */
#include "backends/statevector/executor.h"
#include "backends/statevector/gpu_encoder.h"
#include "context/gpu.h"
#include "support/error.h"

/* Results come to the host through a buffer of at most this many amplitudes. */
static const uint64_t STAGED_AMPLITUDES = 1 << 20;
/* Enough for the plan of nearly any pass, so that the buffer seldom grows while passes run. */
static const size_t USUAL_PLAN_BYTES = 1 << 20;

typedef struct gpu_executor {
    executor base;
    prism_context *context;
    gpu_stream *stream;
    bool tensor_cores;
    gpu_buffer amplitudes, plan, tree, staging;
    encoded_pass encoded;
} gpu_executor;

static gpu_executor *as_gpu(executor *self) {
    return (gpu_executor *)self;
}

static gpu_grid read_grid(uint64_t threads) {
    return (gpu_grid){(uint32_t)((threads + READ_THREADS - 1) / READ_THREADS), READ_THREADS, 0};
}

static void gpu_destroy(executor *self) {
    gpu_executor *gpu = as_gpu(self);
    if (gpu->stream) {
        gpu_buffer *buffers[] = {&gpu->amplitudes, &gpu->plan, &gpu->tree, &gpu->staging};
        for (size_t i = 0; i < ARRAY_LENGTH(buffers); i++) {
            gpu_buffer_free(gpu->stream, buffers[i]);
        }
        gpu_stream_release(gpu->stream);
    }
    encoded_pass_free(&gpu->encoded);
    free(gpu);
}

static prism_status gpu_run_pass(executor *self, const plan_pass *pass) {
    gpu_executor *gpu = as_gpu(self);
    encoded_pass *encoded = &gpu->encoded;
    TRY(encode_pass(encoded, pass, gpu->tensor_cores));
    const size_t plan_bytes = encoded->plan.count * sizeof *encoded->plan.items;
    TRY(gpu_buffer_reserve(gpu->stream, &gpu->plan, plan_bytes));
    TRY(gpu_upload(gpu->stream, gpu->plan.memory, encoded->plan.items, plan_bytes));

    const gpu_grid grid = {(uint32_t)bit_mask(count_bits(pass->outer)), TILE_THREADS, TILE_BYTES};
    const gpu_kernel kernel =
        gpu->tensor_cores ? KERNEL_statevector_pass_tensor : KERNEL_statevector_pass_fma;
    tile_arguments arguments = {gpu->amplitudes.memory, gpu->plan.memory, pass->outer,
                                .load = encoded->load};
    size_t done = 0;
    do {
        const size_t left = encoded->steps.count - done;
        arguments.step_count = left < TILE_MAX_STEPS ? (uint32_t)left : TILE_MAX_STEPS;
        arguments.store = left <= TILE_MAX_STEPS ? encoded->store : encoded->in_place;
        for (uint32_t s = 0; s < arguments.step_count; s++) {
            arguments.steps[s] = encoded->steps.items[done++];
        }
        TRY(gpu_launch(gpu->stream, kernel, grid, &arguments));
        arguments.load = encoded->in_place;
    } while (done < encoded->steps.count);
    return PRISM_OK;
}

static prism_status gpu_finish(executor *self) {
    return gpu_stream_wait(as_gpu(self)->stream);
}

static prism_status gpu_write(executor *self, const prism_complex *amplitudes, uint64_t count) {
    gpu_executor *gpu = as_gpu(self);
    return gpu_upload(gpu->stream, gpu->amplitudes.memory, amplitudes, count * sizeof *amplitudes);
}

static prism_status gather_into(gpu_executor *gpu, gather_arguments gather, gpu_buffer *output) {
    TRY(gpu_buffer_reserve(gpu->stream, output, gather.count * sizeof(prism_complex)));
    gather.amplitudes = gpu->amplitudes.memory;
    gather.output = output->memory;
    return gpu_launch(gpu->stream, KERNEL_statevector_gather, read_grid(gather.count), &gather);
}

static prism_status gpu_read(executor *self, gather_arguments gather, void *host) {
    gpu_executor *gpu = as_gpu(self);
    const size_t item_bytes = gather.squares ? sizeof(double) : sizeof(prism_complex);
    for (uint64_t done = 0; done < gather.count; done += STAGED_AMPLITUDES) {
        gather_arguments part = gather;
        part.first += done;
        part.count -= done;
        part.count = part.count < STAGED_AMPLITUDES ? part.count : STAGED_AMPLITUDES;
        TRY(gather_into(gpu, part, &gpu->staging));
        TRY(gpu_download(gpu->stream, (char *)host + done * item_bytes, gpu->staging.memory,
                         part.count * item_bytes));
    }
    return PRISM_OK;
}

static void gpu_discard(executor *self, saved_amplitudes saved) {
    gpu_buffer buffer = {saved.memory, saved.bytes};
    gpu_buffer_free(as_gpu(self)->stream, &buffer);
}

static prism_status gpu_save(executor *self, gather_arguments gather, saved_amplitudes *saved) {
    gpu_buffer buffer = {0};
    const prism_status status = gather_into(as_gpu(self), gather, &buffer);
    if (status != PRISM_OK) {
        gpu_buffer_free(as_gpu(self)->stream, &buffer);
    }
    *saved = (saved_amplitudes){buffer.memory, buffer.bytes};
    return status;
}

static prism_status gpu_restore(executor *self, saved_amplitudes saved) {
    gpu_executor *gpu = as_gpu(self);
    return gpu_copy(gpu->stream, gpu->amplitudes.memory, saved.memory, saved.bytes);
}

static prism_status gpu_spare_memory(executor *self, uint64_t *bytes) {
    return gpu_available_memory(as_gpu(self)->context, bytes);
}

static prism_status gpu_build_tree(executor *self, outcome_tree *tree, double halves[2]) {
    gpu_executor *gpu = as_gpu(self);
    TRY(gpu_buffer_reserve(gpu->stream, &gpu->tree, 2 * sizeof(double) << tree->stored_levels));
    tree->amplitudes = gpu->amplitudes.memory;
    tree->weights = gpu->tree.memory;
    const uint64_t warps = bit_mask(count_bits(tree->stored & ~lowest_bits_of(tree->live, 5)));
    TRY(gpu_launch(gpu->stream, KERNEL_statevector_tree_leaves, read_grid(32 * warps), tree));
    for (int level = (int)tree->stored_levels; level > 1; level -= TREE_LEVELS_PER_LAUNCH) {
        const tree_sum_arguments sums = {tree->weights, (uint32_t)level};
        TRY(gpu_launch(gpu->stream, KERNEL_statevector_tree_sums,
                       read_grid(bit_mask((uint32_t)level - 1)), &sums));
    }
    const size_t nodes = tree->stored_levels ? 2 : 1;
    halves[1] = 0;
    return gpu_download(gpu->stream, halves, tree->weights + nodes, nodes * sizeof *halves);
}

static prism_status gpu_draw(executor *self, draw_arguments draw) {
    gpu_executor *gpu = as_gpu(self);
    drawn_slot *host = draw.slots;
    const size_t bytes = draw.slot_count * sizeof *host;
    TRY(gpu_buffer_reserve(gpu->stream, &gpu->staging, bytes));
    draw.slots = gpu->staging.memory;
    TRY(gpu_launch(gpu->stream, KERNEL_statevector_draw, read_grid(draw.slot_count), &draw));
    return gpu_download(gpu->stream, host, draw.slots, bytes);
}

static const executor_operations GPU_OPERATIONS = {
    .destroy = gpu_destroy,
    .run_pass = gpu_run_pass,
    .finish = gpu_finish,
    .write = gpu_write,
    .read = gpu_read,
    .save = gpu_save,
    .restore = gpu_restore,
    .discard = gpu_discard,
    .spare_memory = gpu_spare_memory,
    .build_tree = gpu_build_tree,
    .draw = gpu_draw,
};

static prism_status allocate_on_device(gpu_executor *gpu) {
    TRY(gpu_stream_acquire(gpu->context, &gpu->stream));
    TRY(gpu_buffer_reserve(gpu->stream, &gpu->amplitudes,
                           sizeof(prism_complex) << gpu->base.positions));
    return gpu_buffer_reserve(gpu->stream, &gpu->plan, USUAL_PLAN_BYTES);
}

prism_status gpu_executor_create(prism_context *context, uint32_t qubits, executor **made) {
    gpu_executor *gpu = NULL;
    TRY(ALLOCATE(&gpu, 1));
    gpu->context = context;
    gpu->tensor_cores = gpu_get_properties(context)->fp64_tensor_cores;
    gpu->base = (executor){
        .operations = &GPU_OPERATIONS,
        .machine = {.min_tile_bits = TILE_BITS,
                    .max_tile_bits = TILE_BITS,
                    .low_bits = 3,
                    /* With FMA, arithmetic is the limit, and wider blocks would add to it. */
                    .free_width = gpu->tensor_cores ? 3 : 0,
                    .block_width = gpu->tensor_cores ? 4 : 2,
                    .tile_selectors = ROLE_REGISTER - ROLE_WARP,
                    .small_pass_bits = 22,
                    .planning_per_amplitude = 4e-12},
        .positions = qubits > TILE_BITS ? qubits : TILE_BITS,
        .parallel_levels = 14,
    };
    const prism_status status = allocate_on_device(gpu);
    if (status != PRISM_OK) {
        gpu_destroy(&gpu->base);
        return status;
    }
    *made = &gpu->base;
    return PRISM_OK;
}
