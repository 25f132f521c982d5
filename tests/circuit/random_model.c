#include "circuit/random_model.h"

#include <stdio.h>

prism_error_model *parse_model(const char *text) {
    prism_error_model *model = NULL;
    ASSERT_OK(prism_error_model_parse(text, strlen(text), "in.dem", &model));
    return model;
}

typedef struct model_writer {
    random_model model;
    FILE *stream;
    uint64_t shift;
} model_writer;

/* Only a loop's first repetition is written. */
#define WRITE(writer, writes, ...)                                                                 \
    ((writes) ? (void)fprintf((writer)->stream, __VA_ARGS__) : (void)0)

static model_flip add_target(model_writer *w, uint64_t *seed, bool writes, bool is_observable) {
    const bool far = !is_observable && test_random(seed) % 16 == 0;
    const unsigned index = (unsigned)(test_random(seed) % (far ? 60 : 6));
    WRITE(w, writes, " %c%u", is_observable ? 'L' : 'D', index);
    const model_flip flip = {w->model.certain.count, index + (is_observable ? 0 : w->shift),
                             is_observable};
    uint64_t *count = is_observable ? &w->model.observables : &w->model.detectors;
    *count = flip.index < *count ? *count : flip.index + 1;
    return flip;
}

static void add_error(model_writer *w, uint64_t *seed, bool writes) {
    const bool certain = test_random(seed) % 4 > 0;
    WRITE(w, writes, "error(%d)", certain);
    for (uint64_t left = test_random(seed) % 4; left > 0; left--) {
        const model_flip flip = add_target(w, seed, writes, test_random(seed) % 4 == 0);
        if (ARRAY_PUSH(&w->model.flips, flip) != PRISM_OK) {
            ck_abort();
        }
        WRITE(w, writes && left == 2, " ^");
    }
    if (ARRAY_PUSH(&w->model.certain, certain) != PRISM_OK) {
        ck_abort();
    }
}

static void add_lines(model_writer *w, uint64_t seed, bool writes, int depth) {
    for (uint64_t left = 1 + test_random(&seed) % 6; left > 0; left--) {
        const uint64_t kind = test_random(&seed) % 10;
        if (kind < 3 && depth < 3) {
            const unsigned repetitions = 1 + (unsigned)(test_random(&seed) % (24 >> depth));
            const uint64_t body = test_random(&seed);
            WRITE(w, writes, "repeat %u {\n", repetitions);
            for (unsigned i = 0; i < repetitions; i++) {
                add_lines(w, body, writes && i == 0, depth + 1);
            }
            WRITE(w, writes, "}");
        } else if (kind < 7) {
            add_error(w, &seed, writes);
        } else if (kind < 9) {
            const unsigned shift = (unsigned)(test_random(&seed) % 5);
            WRITE(w, writes, "shift_detectors(0, 1) %u", shift);
            w->shift += shift;
        } else {
            const bool is_observable = test_random(&seed) % 2;
            WRITE(w, writes, "%s", is_observable ? "logical_observable" : "detector(1)");
            (void)add_target(w, &seed, writes, is_observable);
        }
        WRITE(w, writes, "\n");
    }
}

random_model random_model_create(uint64_t seed) {
    model_writer w = {0};
    size_t length = 0;
    w.stream = open_memstream(&w.model.text, &length);
    ck_assert_ptr_nonnull(w.stream);
    add_lines(&w, seed, true, 0);
    ck_assert_int_eq(fclose(w.stream), 0);
    return w.model;
}

void random_model_destroy(random_model *model) {
    free(model->text);
    free(model->certain.items);
    free(model->flips.items);
}

static void flip_bit(uint8_t *row, uint64_t bit, bool flips) {
    row[bit / 8] ^= (uint8_t)((unsigned)flips << (bit % 8));
}

uint8_t *random_model_outputs(const random_model *model, size_t spare_bits) {
    uint8_t *row = NULL;
    ASSERT_OK(ALLOCATE(&row, (model->detectors + model->observables + spare_bits) / 8 + 1));
    for (size_t i = 0; i < model->flips.count; i++) {
        const model_flip flip = model->flips.items[i];
        flip_bit(row, flip.index + (flip.is_observable ? model->detectors : 0),
                 model->certain.items[flip.error]);
    }
    return row;
}

void random_model_pack_errors(const random_model *model, uint8_t *row, uint64_t first) {
    for (size_t i = 0; i < model->certain.count; i++) {
        flip_bit(row, first + i, model->certain.items[i]);
    }
}
