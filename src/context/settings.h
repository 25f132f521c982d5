/* The PRISM_* variables: one table of names, defaults and legal values. */
#ifndef CONTEXT_SETTINGS_H
#define CONTEXT_SETTINGS_H

#include "prismgpu/context.h"

typedef enum setting_id {
    SETTING_MIN_QUBITS,
    SETTING_STABILIZER_MIN_QUBITS,
    SETTING_BTS_MIN_SHOTS,
    SETTING_BTS_MIN_RANK,
    SETTING_BTS_MIN_WEIGHT_FACTOR,
    SETTING_DENSE_MIN_WORK,
    SETTING_MULTINOMIAL_MIN_SIZE,
    SETTING_MODE,
    SETTING_DEVICE,
    SETTING_MAX_MEMORY,
    SETTING_CACHE_DIR,
    SETTING_TENSOR_CORES,
    SETTING_THREADS,
    SETTING_CPU_ISA,
    SETTING_DRIVER_LIBRARY,
    SETTING_NVRTC_LIBRARY,
    SETTING_CURAND_LIBRARY,
    SETTING_COUNT
} setting_id;

/* The number of a setting that is one of several words is that word's place in its list. */
enum { MODE_AUTO, MODE_OFF, MODE_FORCE };
enum { TENSOR_CORES_AUTO, TENSOR_CORES_OFF };

typedef struct setting_value {
    char *text; /* never NULL */
    uint64_t number;
    bool is_default;
} setting_value;

/* `values` starts zeroed, and needs settings_free() even after a failure. */
prism_status settings_read(const prism_setting *given, size_t count,
                           setting_value values[SETTING_COUNT]);
void settings_free(setting_value values[SETTING_COUNT]);

const char *setting_name(setting_id id);
prism_setting_info setting_describe(setting_id id, const setting_value *value);

#endif
