#include "backends/sampler/dense/deferral.h"

#include "backends/sampler/dense/span_order.h"
#include "support/error.h"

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
    deferred_product *products;
    size_t count;
    size_t words;
    uint64_t *promotions; /* `words` for each slot */
    ARRAY_OF(uint64_t) needs;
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

/* Gives each waiting rotation's promotion in the fewest bits: those at which a basis of them all
 * starts. */
static prism_status find_promotions(product_search *search) {
    const operation_window *window = search->window;
    const moving_basis *basis = &window->basis;
    const size_t words = basis->shape.qubit_words;
    uint64_t *all = NULL;
    TRY(ALLOCATE(&all, window->count * words));
    for (size_t i = 0; i < window->count; i++) {
        for (size_t w = 0; waiting_at(window, i)->kind == DENSE_ROTATE && w < words; w++) {
            all[i * words + w] = row_x(slot_row(basis, window->order[i]))[w] & basis->dormant[w];
        }
    }
    const uint32_t rank = span_reduce(all, (uint32_t)window->count, words);
    search->words = rank / 64 + 1;
    const prism_status status =
        ALLOCATE(&search->promotions, 64 * basis->slot_words * search->words);
    for (uint32_t bit = 0; status == PRISM_OK && bit < rank; bit++) {
        const size_t qubit = words_next_bit(all + bit * words, NULL, words, 0);
        FOR_EACH_BIT (slot, basis->slots_in_use, NULL, basis->slot_words) {
            if (words_bit(row_x(slot_row(basis, slot)), qubit)) {
                words_flip(search->promotions + slot * search->words, bit);
            }
        }
    }
    free(all);
    return status;
}

static prism_status order_products(product_search *search, uint32_t beam_width, uint32_t *slots) {
    const operation_window *window = search->window;
    TRY(find_promotions(search));
    const size_t words = search->words;
    uint32_t starts[MOST_DEFERRED + 1] = {0};
    for (size_t i = 0; i < search->count; i++) {
        const waiting_operation *product = &window->slots[search->products[i].slot];
        TRY(ARRAY_RESERVE(&search->needs, product->ancestor_count * words + 1));
        uint64_t *first = search->needs.items + search->needs.count, *next = first;
        FOR_EACH_BIT (slot, product->ancestors, NULL, window->basis.slot_words) {
            memcpy(next, search->promotions + slot * words, words * sizeof *next);
            next += words;
        }
        starts[i + 1] = starts[i] + span_reduce(first, product->ancestor_count, words);
        search->needs.count = starts[i + 1] * words;
    }
    TRY(span_order(&(needed_spaces){search->count, words, starts, search->needs.items}, beam_width,
                   slots));
    for (size_t i = 0; i < search->count; i++) {
        slots[i] = search->products[slots[i]].slot;
    }
    return PRISM_OK;
}

static prism_status run_with_ancestors(operation_window *window, uint32_t target) {
    for (size_t place = 0; window->slots[target].ancestor_count > 0;) {
        if (words_bit(window->slots[target].ancestors, window->order[place])) {
            TRY(window_run(window, place));
        } else {
            place++;
        }
    }
    size_t place = 0;
    while (window->order[place] != target) {
        place++;
    }
    return window_run(window, place);
}

/* Products get lighter as rotations run, and one that needs none goes out of turn. */
static prism_status run_products(product_search *search, uint32_t beam_width) {
    operation_window *window = search->window;
    uint32_t slots[MOST_DEFERRED] = {0};
    TRY(ALLOCATE(&search->products, window->deferred));
    window_drop_unneeded(window);
    list_products(search);
    update_products(search);
    TRY(order_products(search, beam_width, slots));
    for (size_t turn = 0; search->count > 0; update_products(search)) {
        while (!words_bit(window->basis.slots_in_use, slots[turn])) {
            turn++;
        }
        uint32_t target = slots[turn];
        for (size_t i = 0; i < search->count; i++) {
            target = search->products[i].weight == 0 ? search->products[i].slot : target;
        }
        TRY(run_with_ancestors(window, target));
    }
    return PRISM_OK;
}

prism_status deferral_finish(operation_window *window, uint32_t beam_width) {
    product_search search = {.window = window};
    const prism_status status = run_products(&search, beam_width);
    free(search.products);
    free(search.promotions);
    free(search.needs.items);
    return status;
}
