#include "commands.h"
#include "output.h"
#include "report.h"

#include <stdlib.h>

typedef struct machine {
    const prism_context *context;
    prism_gpu_info gpu;
    prism_device_info *devices;
} machine;

static bool inspect(prism_context *context, machine *found) {
    if (!succeeded(prism_context_gpu_info(context, &found->gpu))) {
        return false;
    }
    found->devices = calloc(found->gpu.device_count + 1, sizeof *found->devices);
    if (!found->devices) {
        return complain("out of memory");
    }
    for (uint32_t i = 0; i < found->gpu.device_count; i++) {
        if (!succeeded(prism_context_device_info(context, i, &found->devices[i]))) {
            return false;
        }
    }
    return true;
}

/* ---- JSON ---- */

static json_t *text_or_null(const char *text) {
    return text[0] ? json_text(text) : json_null();
}

static json_t *describe_library(const prism_library_info *library) {
    json_t *version =
        library->major ? json_sprintf("%d.%d", library->major, library->minor) : json_null();
    return json_pack("{so so}", "version", version, "problem", text_or_null(library->problem));
}

static json_t *describe_gpu(const prism_gpu_info *gpu) {
    if (!gpu->usable) {
        return json_pack("{sb so}", "usable", false, "reason", json_text(gpu->reason));
    }
    return json_pack("{sb sn sI so so sI sb sb s{sf sf}}", "usable", true, "reason", "device",
                     (json_int_t)gpu->device, "total_memory", json_exact_integer(gpu->total_memory),
                     "free_memory", json_exact_integer(gpu->free_memory), "max_statevector_qubits",
                     (json_int_t)gpu->max_statevector_qubits, "fp64_tensor_cores",
                     gpu->fp64_tensor_cores, "module_from_cache", gpu->module_from_cache, "seconds",
                     "driver", gpu->driver_seconds, "module", gpu->module_seconds);
}

static json_t *describe_devices(const machine *found) {
    json_t *devices = json_array();
    for (uint32_t i = 0; i < found->gpu.device_count; i++) {
        const prism_device_info *device = &found->devices[i];
        json_t *entry =
            json_pack("{so si sI so}", "name", json_text(device->name), "architecture",
                      device->architecture, "multiprocessors", (json_int_t)device->multiprocessors,
                      "total_memory", json_exact_integer(device->total_memory));
        if (json_array_append_new(devices, entry) != 0) {
            json_decref(devices);
            return NULL;
        }
    }
    return devices;
}

static json_t *describe_settings(const prism_context *context, bool thresholds) {
    json_t *settings = json_object();
    prism_setting_info setting;
    for (size_t i = 0; prism_context_setting(context, i, &setting); i++) {
        if (setting.is_threshold == thresholds &&
            json_object_set_new(settings, setting.name,
                                thresholds ? json_exact_integer(setting.number)
                                           : text_or_null(setting.value)) != 0) {
            json_decref(settings);
            return NULL;
        }
    }
    return settings;
}

static json_t *describe_machine(const machine *found) {
    const prism_gpu_info *gpu = &found->gpu;
    json_t *cuda =
        json_pack("{so so so}", "driver", describe_library(&gpu->driver), "nvrtc",
                  describe_library(&gpu->nvrtc), "curand", describe_library(&gpu->curand));
    return json_pack("{ss so so so so so so}", "version", prism_version(), "gpu", describe_gpu(gpu),
                     "devices", describe_devices(found), "cuda", cuda, "cache_dir",
                     text_or_null(gpu->cache_dir), "thresholds",
                     describe_settings(found->context, true), "settings",
                     describe_settings(found->context, false));
}

/* ---- Text ---- */

static double gibibytes(uint64_t bytes) {
    return (double)bytes * 0x1p-30;
}

static void print_gpu(const prism_gpu_info *gpu, FILE *stream) {
    if (!gpu->usable) {
        (void)fprintf(stream, "GPU:           none is usable: %s\n", gpu->reason);
        return;
    }
    (void)fprintf(stream,
                  "GPU:           device %u, %s FP64 tensor cores\n"
                  "Memory:        %.1f GiB free of %.1f GiB\n"
                  "Largest state: %u qubits\n"
                  "Start-up:      %.3f s for CUDA, %.3f s to %s the kernels\n",
                  gpu->device, gpu->fp64_tensor_cores ? "using" : "not using",
                  gibibytes(gpu->free_memory), gibibytes(gpu->total_memory),
                  gpu->max_statevector_qubits, gpu->driver_seconds, gpu->module_seconds,
                  gpu->module_from_cache ? "load" : "compile");
}

static void print_library(const char *label, const prism_library_info *library, FILE *stream) {
    if (library->major) {
        (void)fprintf(stream, "%-15s%d.%d\n", label, library->major, library->minor);
    } else {
        (void)fprintf(stream, "%-15s%s\n", label, library->problem);
    }
}

static void print_machine(const machine *found, FILE *stream) {
    const prism_gpu_info *gpu = &found->gpu;
    (void)fprintf(stream, "prismgpu %s\n\n", prism_version());
    print_gpu(gpu, stream);
    for (uint32_t i = 0; i < gpu->device_count; i++) {
        const prism_device_info *device = &found->devices[i];
        (void)fprintf(stream, "Device %u:      %s, sm_%d, %u multiprocessors, %.1f GiB\n", i,
                      device->name, device->architecture, device->multiprocessors,
                      gibibytes(device->total_memory));
    }
    print_library("CUDA driver:", &gpu->driver, stream);
    print_library("NVRTC:", &gpu->nvrtc, stream);
    print_library("cuRAND:", &gpu->curand, stream);
    (void)fprintf(stream, "Kernel cache:  %s\n\n", gpu->cache_dir[0] ? gpu->cache_dir : "none");
    prism_setting_info setting;
    for (size_t i = 0; prism_context_setting(found->context, i, &setting); i++) {
        (void)fprintf(stream, "%s=%s%s\n    %s\n", setting.name, setting.value,
                      setting.is_default ? " (default)" : "", setting.description);
    }
}

static bool write_machine(const machine *found, bool as_json, FILE *stream) {
    if (!as_json) {
        print_machine(found, stream);
        return true;
    }
    const bool ok = json_print(describe_machine(found), 0, stream);
    (void)fputc('\n', stream);
    return ok;
}

bool command_info(const flags *given, prism_context *context) {
    machine found = {.context = context};
    output out = {0};
    const bool ok = outputs_prepare(&given->out.path, 1, &out) && inspect(context, &found) &&
                    output_open(&out) && write_machine(&found, given->json, out.stream) &&
                    outputs_commit(&out, 1);
    outputs_discard(&out, 1);
    free(found.devices);
    return ok;
}
