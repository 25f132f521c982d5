#include "context/compiler.h"

#include "support/error.h"
#include "support/memory.h"
#include "support/thread_team.h"

#include <stdio.h>
#include <string.h>

/* Without fusion the GPU rounds as the CPU does; kernels call fma() where they want it. */
const char *const COMPILER_OPTIONS[COMPILER_OPTION_COUNT] = {"--fmad=false", "--std=c++20",
                                                             "-default-device"};

static prism_status check(const nvrtc_library *nvrtc, cuda_result result) {
    return result ? FAIL(PRISM_ERROR_NO_GPU, "NVRTC failed: %s", nvrtc->error_text(result))
                  : PRISM_OK;
}

static prism_status choose_target(const nvrtc_library *nvrtc, int architecture, int *target) {
    int count = 0;
    int *known = NULL;
    TRY(check(nvrtc, nvrtc->architecture_count(&count)));
    TRY(ALLOCATE(&known, (size_t)count));
    const prism_status status = check(nvrtc, nvrtc->architectures(known));
    *target = 0;
    for (int i = 0; i < count; i++) {
        if (known[i] <= architecture && known[i] > *target) {
            *target = known[i];
        }
    }
    free(known);
    if (status == PRISM_OK && *target == 0) {
        return FAIL(PRISM_ERROR_NO_GPU, "NVRTC %d.%d cannot compile for sm_%d",
                    nvrtc->version.major, nvrtc->version.minor, architecture);
    }
    return status;
}

/* The log, the CUBIN and the PTX are all read in the same two steps. */
static prism_status fetch(const nvrtc_library *nvrtc, nvrtc_program program,
                          cuda_result (*get_size)(nvrtc_program, size_t *),
                          cuda_result (*get_data)(nvrtc_program, char *), module_image *output) {
    module_image made = {0};
    TRY(check(nvrtc, get_size(program, &made.bytes)));
    TRY(ALLOCATE(&made.data, made.bytes));
    const prism_status status = check(nvrtc, get_data(program, made.data));
    if (status != PRISM_OK) {
        free(made.data);
        return status;
    }
    *output = made;
    return PRISM_OK;
}

static prism_status run_compiler(const nvrtc_library *nvrtc, nvrtc_program program, int target,
                                 bool native) {
    char target_option[32];
    (void)snprintf(target_option, sizeof target_option, "-arch=%s_%d", native ? "sm" : "compute",
                   target);
    const char *options[COMPILER_OPTION_COUNT + 2];
    memcpy(options, COMPILER_OPTIONS, sizeof COMPILER_OPTIONS);
    int count = COMPILER_OPTION_COUNT;
    options[count++] = target_option;
    /* From 12.9 NVRTC has a cache of its own, for which it starts CUDA. */
    if (nvrtc->version.major > 12 || nvrtc->version.minor >= 9) {
        options[count++] = "--no-cache";
    }
    const cuda_result result = nvrtc->compile(program, count, options);
    if (!result) {
        return PRISM_OK;
    }
    module_image log = {0};
    TRY(fetch(nvrtc, program, nvrtc->log_size, nvrtc->log, &log));
    error_set("the kernels did not compile (%s): %s", nvrtc->error_text(result), log.data);
    free(log.data);
    return PRISM_ERROR_NO_GPU;
}

/* ---- Units ---- */

/* NVRTC works on one thread, so the units are compiled side by side. Its own --split-compile saves
 * no time on these kernels, and changes their code. */
typedef struct unit_job {
    const nvrtc_library *nvrtc;
    const kernel_files *files;
    int target;
    bool native;
    module_image image;
    prism_status status;
    char message[ERROR_MESSAGE_BYTES]; /* a copy, since messages are kept per thread */
} unit_job;

static prism_status compile_unit(unit_job *job, const char *text) {
    const nvrtc_library *nvrtc = job->nvrtc;
    const kernel_files *files = job->files;
    nvrtc_program program = NULL;
    TRY(check(nvrtc, nvrtc->create(&program, text, "module.cu", files->count, files->texts,
                                   files->names)));
    prism_status status = run_compiler(nvrtc, program, job->target, job->native);
    if (status == PRISM_OK) {
        status = job->native ? fetch(nvrtc, program, nvrtc->cubin_size, nvrtc->cubin, &job->image)
                             : fetch(nvrtc, program, nvrtc->ptx_size, nvrtc->ptx, &job->image);
    }
    (void)nvrtc->destroy(&program);
    return status;
}

static void run_job(void *shared, uint64_t unit, unsigned worker) {
    (void)worker;
    unit_job *job = (unit_job *)shared + unit;
    job->status = compile_unit(job, job->files->units[unit]);
    (void)snprintf(job->message, sizeof job->message, "%s", prism_last_error());
}

/* In an image, each unit follows its length, and is padded so that the next is aligned. */
enum { UNIT_ALIGNMENT = 16 };

static size_t padded(size_t bytes) {
    return (bytes + UNIT_ALIGNMENT - 1) / UNIT_ALIGNMENT * UNIT_ALIGNMENT;
}

const char *image_next_unit(const module_image *image, size_t *offset) {
    size_t bytes = 0;
    const size_t start = *offset + UNIT_ALIGNMENT;
    if (start > image->bytes) {
        return NULL;
    }
    memcpy(&bytes, image->data + *offset, sizeof bytes);
    if (bytes == 0 || bytes > image->bytes - start) {
        return NULL;
    }
    *offset = start + padded(bytes);
    return image->data + start;
}

static prism_status join_units(const unit_job *jobs, unsigned count, module_image *image) {
    module_image made = {0};
    for (unsigned i = 0; i < count; i++) {
        if (jobs[i].status != PRISM_OK) {
            return FAIL(jobs[i].status, "%s", jobs[i].message);
        }
        made.bytes += UNIT_ALIGNMENT + padded(jobs[i].image.bytes);
    }
    TRY(ALLOCATE(&made.data, made.bytes));
    for (size_t i = 0, offset = 0; i < count; i++) {
        const module_image *unit = &jobs[i].image;
        memcpy(made.data + offset, &unit->bytes, sizeof unit->bytes);
        memcpy(made.data + offset + UNIT_ALIGNMENT, unit->data, unit->bytes);
        offset += UNIT_ALIGNMENT + padded(unit->bytes);
    }
    *image = made;
    return PRISM_OK;
}

prism_status compile_module(const nvrtc_library *nvrtc, const kernel_files *files, int architecture,
                            unsigned threads, module_image *image) {
    const unsigned count = (unsigned)files->unit_count;
    int target = 0;
    TRY(choose_target(nvrtc, architecture, &target));
    unit_job *jobs = NULL;
    TRY(ALLOCATE(&jobs, count));
    for (unsigned i = 0; i < count; i++) {
        jobs[i] = (unit_job){
            .nvrtc = nvrtc, .files = files, .target = target, .native = target == architecture};
    }
    thread_team *team = NULL;
    prism_status status = team_create(threads, &team);
    if (status == PRISM_OK) {
        team_run(team, threads < count ? threads : count, count, run_job, jobs);
        status = join_units(jobs, count, image);
    }
    team_destroy(team);
    for (unsigned i = 0; i < count; i++) {
        free(jobs[i].image.data);
    }
    free(jobs);
    return status;
}
