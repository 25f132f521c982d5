#include "backends/sampler/dense/deferral.h"

#include "support/error.h"

/* Promotions are counted only this far. */
enum { MOST_COUNTED = DENSE_MAX_QUBITS + 1 };

bool deferral_has_room(const operation_window *window) {
    return window->deferred < MOST_DEFERRED && window->count < 64 * window->basis.slot_words;
}

prism_status deferral_add_measurement(operation_window *window, uint64_t *product) {
    moving_basis *basis = &window->basis;
    const row_shape *shape = &basis->shape;
    bool waits = false;
    pivot_set(shape, &basis->pivot, product);
    for (size_t i = window->count; !waits && i-- > 0;) {
        waits = pivot_anticommutes(shape, &basis->pivot, slot_row(basis, window->order[i]));
    }
    if (waits) {
        const size_t spare = basis->physical_rows / 2 + window->deferred++;
        for (size_t r = 0; r < basis->physical_rows; r++) {
            if (pivot_anticommutes(shape, &basis->pivot, basis_row(basis, r))) {
                words_flip(row_x(basis_row(basis, r)), spare);
            }
        }
        words_flip(row_z(shape, product), spare);
    }
    return window_add_measurement(window, product);
}

void deferral_negate_if(const operation_window *window, uint64_t *row, const uint64_t *form) {
    const moving_basis *basis = &window->basis;
    words_xor(row_form(&basis->shape, row), form, basis->shape.branch_words);
    FOR_EACH_BIT (slot, form + basis->shape.branch_words, NULL, basis->slot_words) {
        row_multiply(&basis->shape, row, slot_row(basis, slot));
    }
}

/* ---- Choosing the products ---- */

typedef struct deferred_product {
    uint32_t slot;
    uint32_t weight;
    bool changed;                       /* since it was compared with the others */
    uint64_t against[WINDOW_MAX_WORDS]; /* the waiting rotations that it anticommutes with */
} deferred_product;

typedef struct product_search {
    operation_window *window;
    uint32_t attempt;
    deferred_product *products;
    size_t count;
    uint64_t *echelon; /* MOST_COUNTED rows of X bits */
} product_search;

static void list_products(product_search *search) {
    operation_window *window = search->window;
    moving_basis *basis = &window->basis;
    for (size_t i = 0; i < window->count; i++) {
        if (waiting_at(window, i)->kind != DENSE_MEASURE) {
            continue;
        }
        deferred_product *product = &search->products[search->count++];
        *product = (deferred_product){.slot = window->order[i], .changed = true};
        pivot_set(&basis->shape, &basis->pivot, slot_row(basis, product->slot));
        FOR_EACH_BIT (slot, waiting_at(window, i)->ancestors, NULL, basis->slot_words) {
            if (pivot_anticommutes(&basis->shape, &basis->pivot, slot_row(basis, slot))) {
                words_flip(product->against, slot);
                product->weight++;
            }
        }
    }
}

static void multiply_products(operation_window *window, deferred_product *product,
                              const deferred_product *factor) {
    const moving_basis *basis = &window->basis;
    const row_shape *shape = &basis->shape;
    waiting_operation *own = &window->slots[product->slot], *other = &window->slots[factor->slot];
    row_multiply(shape, slot_row(basis, product->slot), slot_row(basis, factor->slot));
    for (size_t entry = own->number; entry < window->entries; entry++) {
        uint64_t *symbols = window->record + entry * shape->form_words + shape->branch_words;
        if (words_bit(symbols, product->slot)) {
            words_flip(symbols, factor->slot);
        }
    }
    other->number = own->number < other->number ? own->number : other->number;
    words_xor(product->against, factor->against, basis->slot_words);
    product->changed = true;

    memcpy(own->ancestors, product->against, sizeof own->ancestors);
    FOR_EACH_BIT (slot, product->against, NULL, basis->slot_words) {
        for (size_t w = 0; w < basis->slot_words; w++) {
            own->ancestors[w] |= window->slots[slot].ancestors[w];
        }
    }
    own->ancestor_count = words_count(own->ancestors, basis->slot_words);
}

/* Replaces the heavier of two by their product, if that is lighter. */
static bool lighten_pair(operation_window *window, deferred_product *a, deferred_product *b) {
    deferred_product *heavier = a->weight > b->weight ? a : b;
    uint32_t weight = 0;
    for (size_t w = 0; w < window->basis.slot_words; w++) {
        weight += count_bits(a->against[w] ^ b->against[w]);
    }
    if (weight >= heavier->weight) {
        return false;
    }
    multiply_products(window, heavier, heavier == a ? b : a);
    heavier->weight = weight;
    return true;
}

/* Forgets what has run, and lightens the rest. */
static void update_products(product_search *search) {
    const moving_basis *basis = &search->window->basis;
    size_t kept = 0;
    for (size_t i = 0; i < search->count; i++) {
        deferred_product product = search->products[i];
        for (size_t w = 0; w < basis->slot_words; w++) {
            product.against[w] &= basis->slots_in_use[w];
        }
        const uint32_t weight = words_count(product.against, basis->slot_words);
        product.changed |= weight != product.weight;
        product.weight = weight;
        search->products[kept] = product;
        kept += words_bit(basis->slots_in_use, product.slot);
    }
    search->count = kept;
    for (bool again = true; again;) {
        again = false;
        for (size_t i = 0; i < kept; i++) {
            deferred_product *product = &search->products[i];
            const bool changed = product->changed;
            product->changed = false;
            for (size_t j = 0; changed && j < kept; j++) {
                again |= j != i && lighten_pair(search->window, product, &search->products[j]);
            }
        }
    }
}

/* ---- Choosing the order ---- */

/* How many qubits running all these rotations would promote, or `enough` if that is fewer. */
static uint32_t count_promotions(const product_search *search, const uint64_t *rotations,
                                 uint32_t enough) {
    const moving_basis *basis = &search->window->basis;
    const size_t words = basis->shape.qubit_words;
    size_t pivots[MOST_COUNTED];
    uint32_t rank = 0;
    for (size_t slot = words_next_bit(rotations, NULL, basis->slot_words, 0);
         slot != NO_BIT && rank < enough;
         slot = words_next_bit(rotations, NULL, basis->slot_words, slot + 1)) {
        uint64_t *row = search->echelon + rank * words;
        memcpy(row, row_x(slot_row(basis, slot)), words * sizeof *row);
        for (uint32_t i = 0; i < rank; i++) {
            if (words_bit(row, pivots[i])) {
                words_xor(row, search->echelon + i * words, words);
            }
        }
        pivots[rank] = words_next_bit(row, basis->dormant, words, 0);
        rank += pivots[rank] != NO_BIT;
    }
    return rank;
}

/* The product that promotes the fewest qubits. */
static uint32_t choose_product(const product_search *search) {
    uint32_t best = 0, fewest = MOST_COUNTED - 1;
    uint64_t best_tie = UINT64_MAX;
    for (size_t i = 0; i < search->count; i++) {
        const uint32_t slot = search->products[i].slot;
        const waiting_operation *operation = &search->window->slots[slot];
        const uint32_t promotions = count_promotions(search, operation->ancestors, fewest + 1);
        const uint64_t tie = (search->attempt % 2 ? 0 : (uint64_t)operation->ancestor_count << 32) |
                             philox(search->attempt, slot, 0).word[0];
        if (i == 0 || promotions < fewest || (promotions == fewest && tie < best_tie)) {
            best = slot;
            best_tie = tie;
            fewest = promotions < fewest ? promotions : fewest;
        }
    }
    return best;
}

static prism_status run_products(product_search *search) {
    operation_window *window = search->window;
    window_drop_unneeded(window);
    list_products(search);
    for (update_products(search); search->count > 0; update_products(search)) {
        const uint32_t target = choose_product(search);
        for (size_t i = 0; window->slots[target].ancestor_count > 0;) {
            if (words_bit(window->slots[target].ancestors, window->order[i])) {
                TRY(window_run(window, i));
            } else {
                i++;
            }
        }
        size_t place = 0;
        while (window->order[place] != target) {
            place++;
        }
        TRY(window_run(window, place));
    }
    return PRISM_OK;
}

prism_status deferral_finish(operation_window *window, uint32_t attempt) {
    product_search search = {.window = window, .attempt = attempt};
    TRY(ALLOCATE(&search.products, window->deferred));
    prism_status status = ALLOCATE(&search.echelon, MOST_COUNTED * window->basis.shape.qubit_words);
    if (status == PRISM_OK) {
        status = run_products(&search);
    }
    free(search.products);
    free(search.echelon);
    return status;
}
