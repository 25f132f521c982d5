/* Draws exactly k faults into rows, on either device. */
#include "backends/sampler/exact_faults_parts.h"
#include "support/error.h"

/* A thread takes rows that have about TASK_FAULTS, and applies them about BATCH_FAULTS at a time.
 */
enum { TASK_FAULTS = 4096, BATCH_FAULTS = 256, BATCH_ROOM = BATCH_FAULTS + EXACT_GROUP_FAULTS };
enum { MAX_BLOCKS = 1 << 20 };

/* The first flip is that of nothing, and with k = 0 there are none. */
static bool changes_nothing(const exact_faults *faults, const shot_rows *rows) {
    return faults->flips.count <= 1 || rows->count == 0;
}

static exact_arguments arguments_for(const exact_faults *faults, uint64_t seed,
                                     const shot_rows *rows) {
    return (exact_arguments){
        .tables = {.group_count = (uint32_t)faults->groups.count, .faults = faults->faults},
        .rows = *rows,
        .keys = exact_keys_for(seed)};
}

/* ---- The CPU ---- */

/* Goes through the effects side by side, a flip of each at a time. No branch then depends on an
 * effect's length, and the cache misses overlap. Overwrites both lists. */
static void apply_batch(const exact_tables *tables, uint32_t *outcomes, uint64_t **rows,
                        size_t count) {
    const exact_flip *flips = tables->flips;
    uint32_t *places = outcomes;
    for (size_t i = 0; i < count; i++) {
        places[i] = tables->effects[outcomes[i]];
        __builtin_prefetch(flips + places[i]);
    }
    while (count > 0) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            const exact_flip flip = flips[places[i]];
            uint64_t *row = rows[i];
            row[flip.word] ^= flip.mask;
            places[kept] = places[i] + 1;
            __builtin_prefetch(flips + places[kept]);
            rows[kept] = row;
            kept += flip.goes_on ? 1 : 0;
        }
        count = kept;
    }
}

static uint64_t rows_per_task(const exact_tables *tables) {
    return TASK_FAULTS / tables->faults + 1;
}

static void run_task(void *shared, uint64_t task, unsigned worker) {
    (void)worker;
    const exact_arguments run = *(const exact_arguments *)shared;
    const uint64_t first = task * rows_per_task(&run.tables);
    const uint64_t end = first + rows_per_task(&run.tables);
    exact_share waiting[EXACT_TREE_DEPTH];
    uint32_t outcomes[BATCH_ROOM];
    uint64_t *rows[BATCH_ROOM];
    size_t count = 0;
    for (uint64_t r = first; r < end && r < run.rows.count; r++) {
        const uint64_t shot = shot_of_row(&run.rows, r);
        waiting[0] = (exact_share){1, run.tables.faults};
        for (uint32_t depth = 1; depth > 0;) {
            depth--;
            const exact_share share = exact_descend(&run, shot, waiting[depth], waiting, &depth);
            exact_draw_outcomes(&run, shot, share, outcomes + count);
            for (uint32_t i = 0; i < share.faults; i++) {
                __builtin_prefetch(run.tables.effects + outcomes[count]);
                rows[count++] = run.rows.words + r * run.rows.row_words;
            }
            if (count >= BATCH_FAULTS) {
                apply_batch(&run.tables, outcomes, rows, count);
                count = 0;
            }
        }
    }
    apply_batch(&run.tables, outcomes, rows, count);
}

void exact_faults_on_cpu(const exact_faults *faults, thread_team *team, uint64_t seed,
                         const shot_rows *rows) {
    if (changes_nothing(faults, rows)) {
        return;
    }
    exact_arguments run = arguments_for(faults, seed, rows);
#define X(type, name) run.tables.name = faults->name.items;
    EXACT_ARRAYS(X)
#undef X
    const uint64_t tasks = (rows->count - 1) / rows_per_task(&run.tables) + 1;
    const double seconds = faults->totals.cpu_seconds * (double)rows->count;
    team_run(team, team_threads_for(team, tasks, seconds), tasks, run_task, &run);
}

/* ---- The GPU ---- */

static prism_status upload_tables(exact_faults *faults, gpu_stream *stream) {
    TRY(gpu_buffer_reserve(stream, &faults->on_gpu, faults->totals.gpu_bytes));
    char *next = faults->on_gpu.memory;
#define X(type, name)                                                                              \
    TRY(gpu_upload(stream, next, faults->name.items, faults->name.count * sizeof(type)));          \
    next += faults->name.count * sizeof(type);
    EXACT_ARRAYS(X)
#undef X
    return PRISM_OK;
}

prism_status exact_faults_on_gpu(exact_faults *faults, gpu_stream *stream, uint64_t seed,
                                 const shot_rows *rows) {
    if (changes_nothing(faults, rows)) {
        return PRISM_OK;
    }
    const prism_status status = faults->on_gpu.memory ? PRISM_OK : upload_tables(faults, stream);
    if (status != PRISM_OK) {
        exact_faults_leave_gpu(faults, stream);
        return status;
    }
    exact_arguments run = arguments_for(faults, seed, rows);
    size_t offset = 0;
#define X(type, name)                                                                              \
    run.tables.name = (const type *)((const char *)faults->on_gpu.memory + offset);                \
    offset += faults->name.count * sizeof(type);
    EXACT_ARRAYS(X)
#undef X
    const uint64_t blocks = (rows->count - 1) / EXACT_THREADS + 1;
    const gpu_grid grid = {blocks < MAX_BLOCKS ? (uint32_t)blocks : MAX_BLOCKS, EXACT_THREADS, 0};
    return gpu_launch(stream, KERNEL_exact_faults_into_rows, grid, &run);
}

void exact_faults_leave_gpu(exact_faults *faults, gpu_stream *stream) {
    gpu_buffer_free(stream, &faults->on_gpu);
}
