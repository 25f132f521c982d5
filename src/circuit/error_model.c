#include "circuit/error_model.h"

#include "support/error.h"

#include <inttypes.h>
#include <string.h>

void prism_error_model_destroy(prism_error_model *model) {
    if (model) {
        free(model->errors.items);
        free(model->loops.items);
        free(model->targets.items);
        free(model);
    }
}

uint64_t prism_error_model_num_detectors(const prism_error_model *model) {
    return model->num_detectors;
}

uint64_t prism_error_model_num_observables(const prism_error_model *model) {
    return model->num_observables;
}

uint64_t prism_error_model_num_errors(const prism_error_model *model) {
    return model->loops.items[0].stride.errors;
}

/* The last error that first runs no later than the unrolled error `number`. */
static const model_error *latest_error(const prism_error_model *model, uint64_t number) {
    const model_error *errors = model->errors.items;
    if (number < model->errors.count && errors[number].number == number) {
        return &errors[number];
    }
    for (size_t count = model->errors.count; count > 1; count -= count / 2) {
        errors += errors[count / 2].number <= number ? count / 2 : 0;
    }
    return errors;
}

static void apply_error(const prism_error_model *model, uint64_t number, uint8_t *outputs) {
    uint64_t shift = 0;
    const model_error *error = latest_error(model, number);
    /* Until they match, `number` is in a later repetition of a loop around `error`. */
    while (error->number != number) {
        const model_loop *loop = &model->loops.items[error->loop];
        while (number - loop->before.errors >= loop->repetitions * loop->stride.errors) {
            loop = &model->loops.items[loop->parent];
        }
        const uint64_t repetition = (number - loop->before.errors) / loop->stride.errors;
        number -= repetition * loop->stride.errors;
        shift += repetition * loop->stride.shift;
        error = latest_error(model, number);
    }
    for (uint32_t i = 0; i < error->num_targets; i++) {
        const uint64_t output = model_output(model, error, i, shift);
        outputs[output / 8] ^= (uint8_t)(1U << (output % 8));
    }
}

static void replay_shot(const prism_error_model *model, const uint8_t *errors, uint8_t *outputs) {
    const uint64_t count = prism_error_model_num_errors(model);
    for (uint64_t first = 0; first < count; first += 8) {
        for (unsigned bits = errors[first / 8]; bits; bits &= bits - 1) {
            const uint64_t number = first + (unsigned)__builtin_ctz(bits);
            if (number < count) {
                apply_error(model, number, outputs);
            }
        }
    }
}

static prism_status check_rows(const char *what, const uint8_t *rows, uint64_t shots, size_t stride,
                               uint64_t bytes) {
    if (!rows && bytes > 0) {
        return FAIL(PRISM_ERROR_ARGUMENT, "prism_error_model_replay: %s is NULL", what);
    }
    if (stride < bytes) {
        return FAIL(PRISM_ERROR_ARGUMENT,
                    "a row of %s takes %" PRIu64 " bytes, but the stride is %zu", what, bytes,
                    stride);
    }
    if (stride > SIZE_MAX / shots) {
        return FAIL(PRISM_ERROR_ARGUMENT, "%" PRIu64 " rows of %s do not fit in memory", shots,
                    what);
    }
    return PRISM_OK;
}

prism_status prism_error_model_replay(const prism_error_model *model, uint64_t shots,
                                      const uint8_t *errors, size_t error_stride, uint8_t *outputs,
                                      size_t output_stride) {
    REQUIRE_POINTER(model);
    if (shots == 0) {
        return PRISM_OK;
    }
    const uint64_t error_bytes = (prism_error_model_num_errors(model) + 7) / 8;
    const uint64_t output_bytes = (model->num_detectors + model->num_observables + 7) / 8;
    TRY(check_rows("errors", errors, shots, error_stride, error_bytes));
    TRY(check_rows("outputs", outputs, shots, output_stride, output_bytes));
    for (uint64_t shot = 0; shot < shots && output_bytes > 0; shot++) {
        uint8_t *row = outputs + shot * output_stride;
        memset(row, 0, output_bytes);
        if (error_bytes > 0) {
            replay_shot(model, errors + shot * error_stride, row);
        }
    }
    return PRISM_OK;
}
