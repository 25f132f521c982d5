#include "backends/sampler/dense/plan.h"

#include "backends/sampler/dense/pauli_rows.h"
#include "support/error.h"

/* How far along a rotation's terms one looks for another with the same sign. */
enum { MERGING_DISTANCE = 32 };

typedef struct plan_encoder {
    dense_plan *plan;
    const operation_list *list;
    size_t sign_words;
    uint64_t *masks; /* by term: the bits of a shot's signs words that negate it */
    double *angles;  /* by term; 0 once another term has taken it over */
} plan_encoder;

/* ---- Rotations ---- */

static uint64_t *mask_of_term(const plan_encoder *coder, size_t term) {
    return coder->masks + term * coder->sign_words;
}

static prism_status find_masks(plan_encoder *coder, const key_basis *keys, uint32_t first_key) {
    const operation_list *list = coder->list;
    uint32_t *term_at = NULL; /* by place */
    TRY(ALLOCATE(&coder->masks, list->terms.count * coder->sign_words));
    TRY(ALLOCATE(&coder->angles, list->terms.count));
    TRY(ALLOCATE(&term_at, 64 * keys->sign_words));
    for (uint32_t t = 0; t < list->terms.count; t++) {
        const angle_term *term = &list->terms.items[t];
        uint64_t *form = mask_of_term(coder, t) + coder->plan->program.key_words;
        memcpy(form, list->term_forms.items + t * list->branch_words,
               coder->plan->program.branch_words * sizeof *form);
        coder->angles[t] = form[0] & 1 ? -term->half_turns : term->half_turns;
        form[0] &= ~(uint64_t)1;
        term_at[keys->place_of[term->rotation] - 1] = t;
    }
    for (size_t bit = 0; bit < keys->bits; bit++) {
        FOR_EACH_BIT (place, keys->basis.items + bit * keys->sign_words, NULL, keys->sign_words) {
            words_flip(mask_of_term(coder, term_at[place]), first_key % 64 + bit);
        }
    }
    free(term_at);
    return PRISM_OK;
}

static double angle_with_twins(const plan_encoder *coder, uint32_t term) {
    const angle_term *terms = coder->list->terms.items;
    double angle = coder->angles[term];
    for (uint32_t other = terms[term].next, distance = 0; other && distance < MERGING_DISTANCE;
         other = terms[other - 1].next, distance++) {
        if (memcmp(mask_of_term(coder, term), mask_of_term(coder, other - 1),
                   coder->sign_words * sizeof *coder->masks) == 0) {
            angle += coder->angles[other - 1];
            coder->angles[other - 1] = 0;
        }
    }
    return angle;
}

/* A diagonal rotation is the phase of its odd half against its even half: twice its own. */
static prism_status add_rotation(const plan_encoder *coder, const dense_operation *operation) {
    dense_plan *plan = coder->plan;
    const double unit = operation->x ? M_PI / 2 : M_PI;
    const size_t first_part = plan->parts.count;
    double fixed = 0;
    for (uint32_t t = operation->first_term; t; t = coder->list->terms.items[t - 1].next) {
        const double angle = coder->angles[t - 1] == 0 ? 0 : angle_with_twins(coder, t - 1);
        const uint64_t *mask = mask_of_term(coder, t - 1);
        const size_t before = plan->parts.count;
        for (uint32_t w = 0; angle != 0 && w < coder->sign_words; w++) {
            TRY(mask[w] ? ARRAY_PUSH(&plan->parts, ((term_part){.mask = mask[w], .word = w}))
                        : PRISM_OK);
        }
        if (plan->parts.count == before) {
            fixed = remainder(fixed + angle, 2);
        } else {
            term_part *last = &plan->parts.items[plan->parts.count - 1];
            *last = (term_part){cos(unit * angle), sin(unit * angle), last->mask, last->word, true};
        }
    }
    const dense_rotation rotation = {cos(unit * fixed), sin(unit * fixed), (uint32_t)first_part,
                                     (uint32_t)plan->parts.count};
    return ARRAY_PUSH(&plan->rotations, rotation);
}

/* ---- Outputs ---- */

static prism_status add_flips(dense_plan *plan, const operation_list *list, uint64_t outputs) {
    const size_t bits = outputs + list->expectations.count, words = list->branch_words;
    TRY(ALLOCATE(&plan->branching.items, plan->row_words));
    plan->branching.count = plan->row_words;
    for (size_t bit = 0; bit < bits; bit++) {
        if (words_next_bit(list->output_forms + bit * words, NULL, words, 1) != NO_BIT) {
            TRY(plan->branching.items[bit / 64] ? PRISM_OK
                                                : ARRAY_PUSH(&plan->flip_places, bit / 64));
            words_flip(plan->branching.items, bit);
            plan->flips_outputs |= bit < outputs;
        }
    }
    const size_t flip_words = plan->flip_places.count;
    plan->flips.count = list->branches * flip_words;
    TRY(ALLOCATE(&plan->flips.items, plan->flips.count));
    plan->completes.count = plan->flips.count;
    TRY(ALLOCATE(&plan->completes.items, plan->completes.count));
    plan->flippers.count = flip_words * plan->program.branch_words;
    TRY(ALLOCATE(&plan->flippers.items, plan->flippers.count));
    size_t place = 0;
    FOR_EACH_BIT (bit, plan->branching.items, NULL, plan->row_words) {
        place += plan->flip_places.items[place] != bit / 64;
        size_t last = 0;
        FOR_EACH_BIT (symbol, list->output_forms + bit * words, NULL, words) {
            if (symbol > 0) {
                last = (symbol - 1) * flip_words + place;
                plan->flips.items[last] |= bit_mask(bit % 64);
                plan->flippers.items[place * plan->program.branch_words + symbol / 64] |=
                    bit_mask(symbol % 64);
            }
        }
        plan->completes.items[last] |= bit_mask(bit % 64);
    }
    for (size_t i = 0; i < list->expectations.count; i++) {
        expectation_source source = list->expectations.items[i];
        source.factor *= list->output_forms[(outputs + i) * words] & 1 ? -1 : 1;
        TRY(ARRAY_PUSH(&plan->expectations, source));
    }
    return PRISM_OK;
}

/* ---- The plan ---- */

static double source_entropy(const row_network *rows, index_range stored, double probability) {
    const net_effect effect = stored_effect(open_block(rows->net), stored);
    const bool flips_key = effect.count > 0 && effect.variables[0] < rows->key_variables;
    return flips_key && probability > 0 ? fmin(1, probability * log2(M_E / probability)) : 0;
}

static double key_entropy(const row_network *rows, size_t key_bits) {
    const net_block *block = open_block(rows->net);
    double bits = 0;
    for (size_t i = 0; i < block->mechanisms.count; i++) {
        const mechanism *source = &block->mechanisms.items[i];
        bits += source_entropy(rows, source->effect, -expm1(-2 * source->rate) / 2);
    }
    for (size_t i = 0; i < block->outcomes.count; i++) {
        const choice_outcome *outcome = &block->outcomes.items[i];
        bits += source_entropy(rows, outcome->effect, outcome->probability);
    }
    return fmin(bits, (double)key_bits);
}

static dense_program program_shape(const operation_list *list, const step_list *steps,
                                   const key_basis *keys, const row_network *rows) {
    dense_program program = {
        .step_count = (uint32_t)steps->steps.count,
        .branch_words = list->branches / 64 + 1,
        .value_count = list->values,
        .expectation_count = (uint32_t)list->expectations.count,
        .first_key_word = rows->first_key / 64,
        .key_words = keys->bits ? rows->row_words - rows->first_key / 64 : 0,
        .first_key_mask = ~low_mask(rows->first_key % 64),
        .amplitude_cells = steps->amplitude_cells,
    };
    program.first_value = program.key_words + program.branch_words;
    program.first_phase = program.first_value + program.value_count;
    program.first_table = program.first_phase + steps->most_rotations;
    program.small_cells = program.first_table + steps->table_cells;
    return program;
}

static prism_status encode(plan_encoder *coder, const step_list *steps, const key_basis *keys,
                           uint32_t first_key, uint64_t outputs) {
    dense_plan *plan = coder->plan;
    TRY(find_masks(coder, keys, first_key));
    for (size_t r = 0; r < steps->rotations.count; r++) {
        TRY(add_rotation(coder, &coder->list->operations.items[steps->rotations.items[r]]));
    }
    TRY(add_flips(plan, coder->list, outputs));
    plan->work += (double)plan->parts.count;
    plan->program.flip_words = (uint32_t)plan->flip_places.count;
    plan->program.first_sign = (uint32_t)outputs;
#define X(type, name) plan->program.name = plan->name.items;
    DENSE_ARRAYS(X)
#undef X
    return PRISM_OK;
}

prism_status dense_plan_create(const operation_list *list, step_list *steps, const key_basis *keys,
                               const row_network *rows, uint64_t outputs, dense_plan **plan) {
    TRY(ALLOCATE(plan, 1));
    **plan = (dense_plan){
        .program = program_shape(list, steps, keys, rows),
        .steps = {steps->steps.items, steps->steps.count, steps->steps.capacity},
        .prefixes = {steps->prefixes.items, steps->prefixes.count, steps->prefixes.capacity},
        .row_words = rows->row_words,
        .peak_active = list->peak_active,
        .branches = list->branches,
        .operations = list->operations.count,
        .key_bits = keys->bits,
        .key_entropy = key_entropy(rows, keys->bits),
        .visits = steps->visits,
        .work = steps->work,
    };
    steps->steps.items = NULL;
    steps->prefixes.items = NULL;
    plan_encoder coder = {.plan = *plan, .list = list, .sign_words = (*plan)->program.first_value};
    const prism_status status = encode(&coder, steps, keys, rows->first_key, outputs);
    free(coder.masks);
    free(coder.angles);
    return status;
}

void dense_plan_destroy(dense_plan *plan) {
    if (plan) {
#define X(type, name) free(plan->name.items);
        DENSE_ARRAYS(X)
#undef X
        free(plan->keyless_flips);
        free(plan);
    }
}
