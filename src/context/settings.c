#include "context/settings.h"

#include "support/cpu.h"
#include "support/error.h"
#include "support/memory.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { MAX_THREADS = 4096 };

typedef enum setting_kind { THRESHOLD, NUMBER, WORD, PATH } setting_kind;

typedef struct setting_rule {
    const char *name, *description;
    setting_kind kind;
    uint64_t standard, least, most;
    const char *words; /* separated by '|' */
} setting_rule;

static const setting_rule RULES[SETTING_COUNT] = {
    [SETTING_MIN_QUBITS] = {"PRISM_GPU_MIN_QUBITS", "statevector qubits", THRESHOLD, .standard = 14,
                            .most = UINT64_MAX},
    [SETTING_STABILIZER_MIN_QUBITS] = {"PRISM_STABILIZER_GPU_MIN_QUBITS", "tableau qubits",
                                       THRESHOLD, .standard = 1024, .most = UINT64_MAX},
    [SETTING_BTS_MIN_SHOTS] = {"PRISM_GPU_BTS_MIN_SHOTS", "sampler shots", THRESHOLD,
                               .standard = 4096, .most = UINT64_MAX},
    [SETTING_BTS_MIN_RANK] = {"PRISM_GPU_BTS_MIN_RANK", "sampler rank", THRESHOLD, .standard = 4,
                              .least = 1, .most = UINT64_MAX},
    [SETTING_BTS_MIN_WEIGHT_FACTOR] = {"PRISM_GPU_BTS_MIN_WEIGHT_FACTOR",
                                       "sampler weight per output", THRESHOLD, .standard = 2,
                                       .least = 1, .most = UINT64_MAX},
    [SETTING_DENSE_MIN_WORK] = {"PRISM_GPU_DENSE_MIN_WORK",
                                "near-Clifford shots x amplitude visits", THRESHOLD,
                                .standard = 1 << 24, .most = UINT64_MAX},
    [SETTING_MULTINOMIAL_MIN_SIZE] = {"PRISM_GPU_MULTINOMIAL_MIN_SIZE",
                                      "multinomial draws x categories", THRESHOLD,
                                      .standard = 1 << 16, .most = UINT64_MAX},
    [SETTING_MODE] = {"PRISM_GPU_MODE", "when to use the GPU", WORD, .words = "auto|off|force"},
    [SETTING_DEVICE] = {"PRISM_GPU_DEVICE", "the GPU's ordinal", NUMBER, .most = INT_MAX},
    [SETTING_MAX_MEMORY] = {"PRISM_GPU_MAX_MEMORY", "cap on device memory, in bytes", NUMBER,
                            .standard = UINT64_MAX, .most = UINT64_MAX},
    [SETTING_CACHE_DIR] = {"PRISM_GPU_CACHE_DIR", "folder for compiled kernels", .kind = PATH},
    [SETTING_TENSOR_CORES] = {"PRISM_GPU_TENSOR_CORES", "use of FP64 tensor cores", WORD,
                              .words = "auto|off"},
    [SETTING_THREADS] = {"PRISM_THREADS", "CPU threads", NUMBER, .least = 1, .most = MAX_THREADS},
    [SETTING_CPU_ISA] = {"PRISM_CPU_ISA", "cap on the CPU's instruction set", WORD,
                         .words = "auto|baseline|avx2|avx512"},
    [SETTING_DRIVER_LIBRARY] = {"PRISM_CUDA_LIBRARY", "path of the CUDA driver library",
                                .kind = PATH},
    [SETTING_NVRTC_LIBRARY] = {"PRISM_NVRTC_LIBRARY", "path of the NVRTC library", .kind = PATH},
    [SETTING_CURAND_LIBRARY] = {"PRISM_CURAND_LIBRARY", "path of the cuRAND library", .kind = PATH},
};

const char *setting_name(setting_id id) {
    return RULES[id].name;
}

prism_setting_info setting_describe(setting_id id, const setting_value *value) {
    return (prism_setting_info){.name = RULES[id].name,
                                .description = RULES[id].description,
                                .value = value->text,
                                .number = value->number,
                                .is_threshold = RULES[id].kind == THRESHOLD,
                                .is_default = value->is_default};
}

static prism_status keep_text(setting_value *value, const char *text, size_t length) {
    TRY(ALLOCATE(&value->text, length + 1));
    memcpy(value->text, text, length);
    return PRISM_OK;
}

static prism_status keep_number(setting_value *value, uint64_t number) {
    char text[24];
    value->number = number;
    return keep_text(value, text, (size_t)snprintf(text, sizeof text, "%" PRIu64, number));
}

static prism_status parse_number(const setting_rule *rule, const char *text, size_t length,
                                 setting_value *value) {
    errno = 0;
    const uint64_t number = strtoull(text, NULL, 10);
    if (strspn(text, "0123456789") != length || errno || number < rule->least ||
        number > rule->most) {
        return FAIL(PRISM_ERROR_ARGUMENT,
                    "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not \"%.100s\"",
                    rule->name, rule->least, rule->most, text);
    }
    return keep_number(value, number);
}

static prism_status parse_word(const setting_rule *rule, const char *text, size_t length,
                               setting_value *value) {
    for (const char *word = rule->words; *word; value->number++) {
        const size_t word_length = strcspn(word, "|");
        if (word_length == length && strncasecmp(word, text, length) == 0) {
            return keep_text(value, word, length);
        }
        word += word_length + (word[word_length] == '|');
    }
    return FAIL(PRISM_ERROR_ARGUMENT, "%s must be one of %s, not \"%.100s\"", rule->name,
                rule->words, text);
}

/* Follows the XDG base directory rules, which ignore a relative path. */
static prism_status default_cache_dir(setting_value *value) {
    const char *base = secure_getenv("XDG_CACHE_HOME");
    const char *folder = "prismgpu";
    if (!base || base[0] != '/') {
        base = secure_getenv("HOME");
        folder = ".cache/prismgpu";
    }
    if (!base || base[0] != '/') {
        return keep_text(value, "", 0);
    }
    const size_t bytes = strlen(base) + strlen(folder) + 2;
    TRY(ALLOCATE(&value->text, bytes));
    (void)snprintf(value->text, bytes, "%s/%s", base, folder);
    return PRISM_OK;
}

static prism_status take_default(setting_id id, setting_value *value) {
    const setting_rule *rule = &RULES[id];
    value->is_default = true;
    value->number = rule->standard;
    if (id == SETTING_CACHE_DIR) {
        return default_cache_dir(value);
    }
    if (id == SETTING_THREADS) {
        return keep_number(value, cpu_core_count());
    }
    if (rule->kind == WORD) {
        return keep_text(value, rule->words, strcspn(rule->words, "|"));
    }
    if (rule->kind == PATH || rule->standard == UINT64_MAX) {
        return keep_text(value, "", 0);
    }
    return keep_number(value, rule->standard);
}

static prism_status parse(setting_id id, const char *text, setting_value *value) {
    const setting_rule *rule = &RULES[id];
    size_t length = text ? strlen(text) : 0;
    if (rule->kind != PATH) {
        for (; length > 0 && isspace((unsigned char)text[0]); length--) {
            text++;
        }
        while (length > 0 && isspace((unsigned char)text[length - 1])) {
            length--;
        }
    }
    if (length == 0) {
        return take_default(id, value);
    }
    if (rule->kind == PATH) {
        return keep_text(value, text, length);
    }
    return rule->kind == WORD ? parse_word(rule, text, length, value)
                              : parse_number(rule, text, length, value);
}

static prism_status find_setting(const char *name, setting_id *id) {
    for (*id = 0; name && *id < SETTING_COUNT; ++*id) {
        if (strcmp(name, RULES[*id].name) == 0) {
            return PRISM_OK;
        }
    }
    return FAIL(PRISM_ERROR_ARGUMENT, "there is no setting named %.100s", name ? name : "NULL");
}

prism_status settings_read(const prism_setting *given, size_t count,
                           setting_value values[SETTING_COUNT]) {
    const char *texts[SETTING_COUNT];
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        /* Some of these name code to load, so a setuid program takes none from its caller. */
        texts[id] = secure_getenv(RULES[id].name);
    }
    for (size_t i = 0; i < count; i++) {
        setting_id id = 0;
        TRY(find_setting(given[i].name, &id));
        texts[id] = given[i].value;
    }
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        TRY(parse(id, texts[id], &values[id]));
    }
    return PRISM_OK;
}

void settings_free(setting_value values[SETTING_COUNT]) {
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        free(values[id].text);
    }
}
