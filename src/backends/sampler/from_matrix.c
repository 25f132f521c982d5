/* Compiling a caller's own parity matrix. */
#include "backends/sampler/network.h"
#include "backends/sampler/sampler_front.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/memory.h"

#include <string.h>

typedef ARRAY_OF(uint32_t) number_list;

typedef struct matrix_builder {
    const prism_parity_matrix *matrix;
    network *net;
    number_list far;     /* ascending: the outputs that have a relay */
    number_list flipped; /* scratch */
} matrix_builder;

static prism_status check_source(const prism_parity_matrix *matrix, size_t source) {
    const double probability = matrix->probabilities[source];
    if (!(probability >= 0 && probability <= 1)) {
        return FAIL(PRISM_ERROR_ARGUMENT,
                    "source %zu has the probability %g, which is not from 0 to 1", source,
                    probability);
    }
    for (size_t i = matrix->starts[source]; i < matrix->starts[source + 1]; i++) {
        REQUIRE_POINTER(matrix->outputs);
        if (matrix->outputs[i] >= matrix->num_outputs) {
            return FAIL(PRISM_ERROR_ARGUMENT,
                        "source %zu flips output %u, which is out of range for %u outputs", source,
                        matrix->outputs[i], matrix->num_outputs);
        }
    }
    return PRISM_OK;
}

static prism_status check_matrix(const prism_parity_matrix *matrix) {
    if (matrix->num_observables > matrix->num_outputs) {
        return FAIL(PRISM_ERROR_ARGUMENT, "%u observables are more than the %u outputs",
                    matrix->num_observables, matrix->num_outputs);
    }
    if (matrix->num_outputs > PLAN_MAX_OUTPUTS) {
        return FAIL(PRISM_ERROR_UNSUPPORTED, "the matrix has %u outputs, and the limit is 2^31",
                    matrix->num_outputs);
    }
    if (matrix->num_sources > 0) {
        REQUIRE_POINTER(matrix->probabilities);
        REQUIRE_POINTER(matrix->starts);
    }
    /* First, since a start that is too large would lead outside `outputs`. */
    for (size_t source = 0; source < matrix->num_sources; source++) {
        if (matrix->starts[source + 1] < matrix->starts[source]) {
            return FAIL(PRISM_ERROR_ARGUMENT, "starts[%zu] is less than starts[%zu]", source + 1,
                        source);
        }
    }
    for (size_t source = 0; source < matrix->num_sources; source++) {
        TRY(check_source(matrix, source));
    }
    return PRISM_OK;
}

/* Of equal numbers it keeps one, or with `cancel` one if they are an odd number. */
static void sort_distinct(number_list *list, bool cancel) {
    variables_sort(list->items, list->count);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (kept > 0 && list->items[kept - 1] == list->items[i]) {
            kept -= cancel;
        } else {
            list->items[kept++] = list->items[i];
        }
    }
    list->count = kept;
}

static prism_status list_flipped(matrix_builder *builder, size_t source) {
    const prism_parity_matrix *matrix = builder->matrix;
    builder->flipped.count = 0;
    for (size_t i = matrix->starts[source]; i < matrix->starts[source + 1]; i++) {
        TRY(ARRAY_PUSH(&builder->flipped, matrix->outputs[i]));
    }
    sort_distinct(&builder->flipped, true);
    return PRISM_OK;
}

static bool is_far(uint32_t output, uint32_t first_output) {
    return output - first_output >= NETWORK_NEAR_OUTPUTS;
}

static prism_status find_far_outputs(matrix_builder *builder) {
    const number_list *flipped = &builder->flipped;
    for (size_t source = 0; source < builder->matrix->num_sources; source++) {
        TRY(list_flipped(builder, source));
        for (size_t i = 1; i < flipped->count; i++) {
            if (is_far(flipped->items[i], flipped->items[0])) {
                TRY(ARRAY_PUSH(&builder->far, flipped->items[i]));
            }
        }
    }
    sort_distinct(&builder->far, false);
    return PRISM_OK;
}

/* Last output first, and each relay straight after its output. */
static prism_status add_variables(matrix_builder *builder) {
    uint32_t end = builder->matrix->num_outputs;
    net_variable added = 0;
    for (size_t i = builder->far.count; i-- > 0; end = builder->far.items[i]) {
        const uint32_t count = end - builder->far.items[i];
        TRY(network_add_outputs(builder->net, count, &added));
        const net_variable output = added + count - 1;
        TRY(network_add_relay(builder->net, (net_effect){&output, 1}, &added));
    }
    return end > 0 ? network_add_outputs(builder->net, end, &added) : PRISM_OK;
}

static net_variable variable_of(const matrix_builder *builder, uint32_t output) {
    size_t low = 0, high = builder->far.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (builder->far.items[middle] <= output) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return builder->matrix->num_outputs - 1 - output + (uint32_t)(builder->far.count - low);
}

static prism_status add_source(matrix_builder *builder, size_t source) {
    number_list *flipped = &builder->flipped;
    TRY(list_flipped(builder, source));
    for (size_t i = flipped->count; i-- > 0;) {
        const uint32_t output = flipped->items[i];
        flipped->items[i] = variable_of(builder, output) + is_far(output, flipped->items[0]);
    }
    sort_distinct(flipped, false);
    return network_add_flip(builder->net, (net_effect){flipped->items, flipped->count},
                            builder->matrix->probabilities[source]);
}

static prism_status build(matrix_builder *builder, sampling_plan **plan) {
    if (builder->matrix->num_outputs > NETWORK_NEAR_OUTPUTS) {
        TRY(find_far_outputs(builder));
    }
    TRY(add_variables(builder));
    for (size_t source = 0; source < builder->matrix->num_sources; source++) {
        TRY(add_source(builder, source));
    }
    return network_finish(builder->net, LAYOUT_SLOTS, plan);
}

prism_status prism_sampler_from_matrix(prism_context *context, const prism_parity_matrix *matrix,
                                       prism_sampler **sampler) {
    REQUIRE_POINTER(sampler);
    *sampler = NULL;
    REQUIRE_POINTER(matrix);
    sampler_parts parts = {.num_observables = matrix->num_observables,
                           .reference = matrix->reference,
                           .started = clock_seconds()};
    TRY(check_matrix(matrix));
    matrix_builder builder = {.matrix = matrix};
    TRY(network_create(&builder.net));
    const prism_status status = build(&builder, &parts.plan);
    network_destroy(builder.net);
    free(builder.far.items);
    free(builder.flipped.items);
    return status == PRISM_OK ? sampler_from_parts(context, parts, sampler) : status;
}
