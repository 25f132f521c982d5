/* The calls that give the shots themselves: to a callback, to host memory, or on the device. */
#include "backends/sampler/repack.h"
#include "backends/sampler/sampler.h"

#include <inttypes.h>

enum {
    /* A thread's share of a chunk stays in its second-level cache. */
    CPU_CHUNK_BYTES_PER_THREAD = 1 << 20,
    /* Copying this takes several times as long as queueing the next chunk does. */
    GPU_CHUNK_BYTES = 8 << 20,
    MOST_PINNED_BYTES = 256 << 20,
    /* Rows that lie a multiple of this apart share few cache sets, so they get another line. */
    CLASHING_WORDS = 128,
    LINE_WORDS = 16,
    LEAST_CHUNK_OF_AN_ARRAY = 64,
    /* Of a chunk, unless that leaves it fewer shots than an array needs. */
    MOST_EXPECTATION_BYTES = 16 << 20,
    EXPECTATION_ALIGNMENT = 256
};

typedef struct shape {
    uint64_t rows, row_bits;
} shape;

static shape shape_of(const prism_sampler *sampler, prism_bit_layout layout, uint64_t shots) {
    const uint64_t outputs = sampler->info.num_outputs;
    return layout == PRISM_SHOT_MAJOR ? (shape){shots, outputs} : (shape){outputs, shots};
}

static sample_request request_rows(const sampler_call *call, prism_bit_layout layout,
                                   uint64_t skipped, uint64_t most) {
    sample_request request = call_request(call, skipped, most);
    request.form = layout == PRISM_SHOT_MAJOR ? FORM_SHOT_MAJOR : FORM_OUTPUT_MAJOR;
    request.stride = words_of_bits(shape_of(call->sampler, layout, request.shots).row_bits);
    return request;
}

/* For each shot. */
static uint64_t expectations_wanted(const prism_sampler *sampler, const prism_shots *shots) {
    return shots->skip_expectations ? 0 : sampler->info.num_expectations;
}

static size_t expectation_bytes(const sampler_call *call, uint64_t shots) {
    return shots * expectations_wanted(call->sampler, &call->shots) * sizeof(double);
}

/* On the GPU, expectations share one piece of memory with the rows, and follow them. */
static size_t expectations_offset(size_t row_bytes) {
    return (row_bytes + EXPECTATION_ALIGNMENT - 1) / EXPECTATION_ALIGNMENT * EXPECTATION_ALIGNMENT;
}

static double *expectations_after(const sampler_call *call, void *rows, size_t row_bytes) {
    return expectation_bytes(call, 1) ? (void *)((char *)rows + expectations_offset(row_bytes))
                                      : NULL;
}

static size_t bytes_with_expectations(const sampler_call *call, size_t row_bytes, uint64_t shots) {
    const size_t extra = expectation_bytes(call, shots);
    return extra ? expectations_offset(row_bytes) + extra : row_bytes;
}

static prism_status check_call(const prism_sampler *sampler, const prism_shots *shots,
                               prism_bit_layout layout) {
    REQUIRE_POINTER(sampler);
    REQUIRE_POINTER(shots);
    if ((unsigned)layout > PRISM_OUTPUT_MAJOR) {
        return FAIL(PRISM_ERROR_ARGUMENT, "%d is not a layout of bits", (int)layout);
    }
    return plan_check_range(sampler->plan, shots->first_shot, shots->shots);
}

/* ---- Streaming ---- */

typedef struct stream_job {
    prism_bit_layout layout;
    prism_chunk_callback callback;
    void *user;
} stream_job;

/* The most shots in a chunk whose rows should take about `bytes`. */
static uint64_t streamed_chunk(const sampler_call *call, uint64_t bytes) {
    const uint64_t by_rows = least_of(call->shots.shots, call_chunk_by_size(call, bytes));
    const size_t each = expectation_bytes(call, 1);
    return each ? least_of(by_rows, most_of(MOST_EXPECTATION_BYTES / each, LEAST_CHUNK_OF_AN_ARRAY))
                : by_rows;
}

static prism_status deliver(sampler_call *call, const stream_job *job,
                            const sample_request *request, const void *rows,
                            const double *expectations) {
    const prism_shot_bits chunk = {.data = rows,
                                   .stride = request->stride * sizeof(uint32_t),
                                   .first_shot = request->first_shot,
                                   .shots = request->shots,
                                   .expectations = expectations};
    if (!job->callback(job->user, &chunk)) {
        return FAIL(PRISM_ERROR_CANCELLED, "the sampling was cancelled");
    }
    return call_advance(call, request->shots);
}

static prism_status stage_chunks(sampler_call *call, const stream_job *job, uint64_t most,
                                 double *expectations) {
    while (call->done < call->shots.shots) {
        sample_request request = request_rows(call, job->layout, call->done, most);
        if (job->layout == PRISM_OUTPUT_MAJOR && request.stride % CLASHING_WORDS == 0) {
            request.stride += LINE_WORDS;
        }
        request.expectations = expectations;
        TRY(call_draw_staged(call, &request,
                             shape_of(call->sampler, job->layout, request.shots).rows));
        TRY(deliver(call, job, &request, request.rows, expectations));
    }
    return PRISM_OK;
}

static prism_status stream_from_cpu(sampler_call *call, const stream_job *job) {
    const uint64_t most = streamed_chunk(call, (uint64_t)CPU_CHUNK_BYTES_PER_THREAD *
                                                   context_threads(call->sampler->context));
    double *expectations = NULL;
    if (expectation_bytes(call, most) > 0) {
        TRY(memory_allocate(&expectations, most, expectation_bytes(call, 1)));
    }
    const prism_status status = stage_chunks(call, job, most, expectations);
    free(expectations);
    return status;
}

/* Never 0, so that even a shot of no bits has an address. */
static size_t chunk_bytes(const sampler_call *call, prism_bit_layout layout, uint64_t shots) {
    const shape size = shape_of(call->sampler, layout, shots);
    return most_of(1, size.rows * words_of_bits(size.row_bits)) * sizeof(uint32_t);
}

/* While the callback reads one chunk, the next ones are being copied and drawn. */
static prism_status run_ring(sampler_call *call, const stream_job *job, gpu_outflow *flow) {
    const uint64_t most = streamed_chunk(call, GPU_CHUNK_BYTES);
    const size_t slot_bytes =
        bytes_with_expectations(call, chunk_bytes(call, job->layout, most), most);
    const uint64_t depth = least_of(OUTFLOW_SLOTS, most_of(1, MOST_PINNED_BYTES / slot_bytes));
    sample_request in_flight[OUTFLOW_SLOTS] = {0};
    for (uint64_t sent = 0, received = 0, queued = call->done; call->done < call->shots.shots;
         received++) {
        void *memory = NULL;
        for (; sent < received + depth && queued < call->shots.shots; sent++) {
            sample_request *request = &in_flight[sent % depth];
            *request = request_rows(call, job->layout, queued, most);
            TRY(outflow_reserve(flow, sent % depth, slot_bytes, &memory));
            const size_t row_bytes = chunk_bytes(call, job->layout, request->shots);
            request->rows = memory;
            request->expectations = expectations_after(call, memory, row_bytes);
            TRY(call_draw(call, request));
            TRY(outflow_send(flow, sent % depth,
                             bytes_with_expectations(call, row_bytes, request->shots)));
            queued += request->shots;
        }
        TRY(outflow_receive(flow, received % depth, &memory));
        const sample_request *arrived = &in_flight[received % depth];
        TRY(deliver(
            call, job, arrived, memory,
            expectations_after(call, memory, chunk_bytes(call, job->layout, arrived->shots))));
    }
    return PRISM_OK;
}

static prism_status stream_chunks(sampler_call *call, void *job) {
    sampler_on_gpu *gpu = &call->sampler->gpu;
    if (!call->on_gpu) {
        return stream_from_cpu(call, job);
    }
    if (!gpu->outflow) {
        TRY(outflow_create(gpu->stream, &gpu->outflow));
    }
    const prism_status status = run_ring(call, job, gpu->outflow);
    if (status == PRISM_ERROR_CANCELLED) {
        TRY(outflow_drain(gpu->outflow));
    }
    return status;
}

prism_status prism_sampler_stream(prism_sampler *sampler, const prism_shots *shots,
                                  prism_bit_layout layout, prism_chunk_callback callback,
                                  void *user) {
    TRY(check_call(sampler, shots, layout));
    REQUIRE_POINTER(callback);
    return call_run(sampler, shots, false, stream_chunks, &(stream_job){layout, callback, user});
}

/* ---- Into an array ---- */

typedef struct array_job {
    prism_sampler *sampler;
    prism_bit_layout layout;
    uint64_t first_shot;
    uint8_t *data;
    size_t stride;
    double *expectations; /* or NULL */
} array_job;

/* A chunk must start at a whole word of an output's row. */
static prism_shots with_whole_words(const prism_shots *shots) {
    prism_shots chosen = *shots;
    chosen.chunk_shots =
        shots->chunk_shots ? most_of(shots->chunk_shots, LEAST_CHUNK_OF_AN_ARRAY) : 0;
    return chosen;
}

static void *place_of_shot(const array_job *job, uint64_t shot) {
    const uint64_t index = shot - job->first_shot;
    return job->data + (job->layout == PRISM_SHOT_MAJOR ? index * job->stride : index / 8);
}

static double *expectations_of_shot(const array_job *job, uint64_t shot) {
    return job->expectations
               ? job->expectations + (shot - job->first_shot) * job->sampler->info.num_expectations
               : NULL;
}

/* Has the engine write the call's first `shots` where they belong. */
static prism_status draw_in_place(sampler_call *call, const array_job *job, uint64_t shots) {
    const uint64_t most = call_chunk_by_time(call);
    while (call->done < shots) {
        sample_request request = request_rows(call, job->layout, call->done, most);
        request.shots = least_of(request.shots, shots - call->done);
        request.rows = place_of_shot(job, request.first_shot);
        request.stride = job->stride / sizeof(uint32_t);
        request.expectations = expectations_of_shot(job, request.first_shot);
        TRY(call_draw(call, &request));
        if (call->on_gpu && (call->shots.progress || call->done + request.shots == shots)) {
            TRY(gpu_stream_wait(call->sampler->gpu.stream));
        }
        TRY(call_advance(call, request.shots));
    }
    return PRISM_OK;
}

/* The engine writes whole aligned words, so it must not be given a row that ends within one. */
static uint64_t shots_that_fit_words(const array_job *job, uint64_t shots) {
    if (job->stride % sizeof(uint32_t) || (uintptr_t)job->data % sizeof(uint32_t)) {
        return 0;
    }
    if (bytes_of_bits(shape_of(job->sampler, job->layout, shots).row_bits) % sizeof(uint32_t) ==
        0) {
        return shots;
    }
    return job->layout == PRISM_OUTPUT_MAJOR ? shots / PLAN_TILE_SHOTS * PLAN_TILE_SHOTS : 0;
}

static bool copy_chunk(void *user, const prism_shot_bits *chunk) {
    const array_job *job = user;
    const shape size = shape_of(job->sampler, job->layout, chunk->shots);
    if (size.rows > 0 && size.row_bits > 0) {
        repack_rows(job->sampler->team,
                    (row_copy){place_of_shot(job, chunk->first_shot), chunk->data, job->stride,
                               chunk->stride, size.rows, bytes_of_bits(size.row_bits)});
    }
    if (chunk->expectations) {
        const size_t bytes = job->sampler->info.num_expectations * sizeof(double);
        repack_rows(job->sampler->team,
                    (row_copy){(uint8_t *)expectations_of_shot(job, chunk->first_shot),
                               (const uint8_t *)chunk->expectations, bytes, bytes, chunk->shots,
                               bytes});
    }
    return true;
}

static prism_status fill_host_array(sampler_call *call, void *shared) {
    array_job *job = shared;
    if (!call->on_gpu && job->sampler->info.num_outputs > 0) {
        TRY(draw_in_place(call, job, shots_that_fit_words(job, call->shots.shots)));
    }
    return stream_chunks(call, &(stream_job){job->layout, copy_chunk, job});
}

static bool fits_in_memory(uint64_t rows, size_t stride) {
    return stride == 0 || rows <= PTRDIFF_MAX / stride;
}

// NOLINTBEGIN(readability-non-const-parameter): written through the job
prism_status prism_sampler_sample_with_expectations(prism_sampler *sampler,
                                                    const prism_shots *shots,
                                                    prism_bit_layout layout, uint8_t *data,
                                                    size_t stride, double *expectations) {
    // NOLINTEND(readability-non-const-parameter)
    TRY(check_call(sampler, shots, layout));
    const shape size = shape_of(sampler, layout, shots->shots);
    if (size.rows > 0 && size.row_bits > 0) {
        REQUIRE_POINTER(data);
        if (stride < bytes_of_bits(size.row_bits)) {
            return FAIL(PRISM_ERROR_ARGUMENT, "the stride is %zu bytes, and a row takes %zu",
                        stride, bytes_of_bits(size.row_bits));
        }
        if (!fits_in_memory(size.rows, stride)) {
            return FAIL(PRISM_ERROR_ARGUMENT,
                        "no array holds %" PRIu64 " rows with a stride of %zu bytes", size.rows,
                        stride);
        }
    }
    prism_shots chosen = with_whole_words(shots);
    chosen.skip_expectations = !expectations || sampler->info.num_expectations == 0;
    if (!fits_in_memory(shots->shots, expectations_wanted(sampler, &chosen) * sizeof(double))) {
        return FAIL(PRISM_ERROR_ARGUMENT, "no array holds the expectations of %" PRIu64 " shots",
                    shots->shots);
    }
    return call_run(sampler, &chosen, false, fill_host_array,
                    &(array_job){sampler, layout, shots->first_shot, data, stride,
                                 chosen.skip_expectations ? NULL : expectations});
}

prism_status prism_sampler_sample(prism_sampler *sampler, const prism_shots *shots,
                                  prism_bit_layout layout, uint8_t *data, size_t stride) {
    return prism_sampler_sample_with_expectations(sampler, shots, layout, data, stride, NULL);
}

static prism_status fill_device_array(sampler_call *call, void *shared) {
    array_job *job = shared;
    sampler_on_gpu *gpu = &job->sampler->gpu;
    const uint64_t shots = call->shots.shots;
    const size_t row_bytes = shape_of(job->sampler, job->layout, shots).rows * job->stride;
    const size_t bytes = bytes_with_expectations(call, row_bytes, shots);
    TRY(gpu_buffer_reserve(gpu->stream, &gpu->handed_out, bytes));
    job->data = gpu->handed_out.memory;
    if (bytes == 0) {
        return PRISM_OK;
    }
    job->expectations = expectations_after(call, job->data, row_bytes);
    return draw_in_place(call, job, shots);
}

prism_status prism_sampler_sample_on_device(prism_sampler *sampler, const prism_shots *shots,
                                            prism_bit_layout layout, prism_shot_bits *bits) {
    REQUIRE_POINTER(bits);
    *bits = (prism_shot_bits){0};
    TRY(check_call(sampler, shots, layout));
    const shape size = shape_of(sampler, layout, shots->shots);
    /* Long rows are written in pieces, which are quickest if they start at multiples of 32 bytes.
     */
    const size_t words = words_of_bits(size.row_bits);
    array_job job = {.sampler = sampler,
                     .layout = layout,
                     .first_shot = shots->first_shot,
                     .stride = (words > 64 ? (words + 7) / 8 * 8 : words) * sizeof(uint32_t)};
    const double bytes =
        (double)size.rows * (double)job.stride +
        (double)shots->shots * (double)(expectations_wanted(sampler, shots) * sizeof(double));
    if (bytes >= (double)PTRDIFF_MAX) {
        return FAIL(PRISM_ERROR_MEMORY, "out of GPU memory: %s is needed",
                    bytes_as_text(bytes).text);
    }
    const prism_shots chosen = with_whole_words(shots);
    TRY(call_run(sampler, &chosen, true, fill_device_array, &job));
    *bits = (prism_shot_bits){.data = job.data,
                              .stride = job.stride,
                              .first_shot = shots->first_shot,
                              .shots = shots->shots,
                              .expectations = job.expectations};
    return PRISM_OK;
}
