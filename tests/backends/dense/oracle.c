#include "oracle.h"

#include "backends/sampler/forward.h"
#include "backends/stabilizer/pauli_map.h"

#include <complex.h>
#include <math.h>

/* A squared norm below this is rounding. */
#define NEGLIGIBLE 1e-27

/* The state has norm 1. */
typedef struct branch {
    ending so_far;
    uint64_t recent; /* the latest record is bit 0 */
    bool pending, link_fired;
    double print; /* equal for equal states */
    double complex *state;
} branch;

typedef struct forest {
    const simple_circuit *circuit;
    oracle_options options;
    size_t size, recorded;
    ARRAY_OF(branch) branches;
    double complex *image; /* scratch */
} forest;

/* ---- One state ---- */

/* Without the checks for infinities that make C's own product slow. */
static double complex product_of(double complex a, double complex b) {
    return creal(a) * creal(b) - cimag(a) * cimag(b) +
           I * (creal(a) * cimag(b) + cimag(a) * creal(b));
}

static double norm_of(double complex a) {
    return creal(a) * creal(a) + cimag(a) * cimag(a);
}

/* self->image = P state */
static void find_image(const forest *self, pauli_string pauli, const double complex *state) {
    const double complex powers[] = {1, I, -1, -I};
    for (uint32_t i = 0; i < self->size; i++) {
        const uint32_t quarters = pauli.quarters + 2 * (uint32_t)__builtin_popcount(i & pauli.z);
        self->image[i ^ pauli.x] = product_of(powers[quarters % 4], state[i]);
    }
}

/* state = (a + b P) state. Returns the squared norm. */
static double mix(const forest *self, double a, double complex b, pauli_string pauli,
                  double complex *state) {
    find_image(self, pauli, state);
    double norm = 0;
    for (size_t i = 0; i < self->size; i++) {
        state[i] = a * state[i] + product_of(b, self->image[i]);
        norm += norm_of(state[i]);
    }
    return norm;
}

static void apply_pauli(const forest *self, pauli_string pauli, double complex *state) {
    if (pauli.x || pauli.z) {
        mix(self, 0, 1, pauli, state);
    }
}

static double complex overlap(const forest *self, const double complex *a,
                              const double complex *b) {
    double complex sum = 0;
    for (size_t i = 0; i < self->size; i++) {
        sum += product_of(conj(a[i]), b[i]);
    }
    return sum;
}

static void apply_clifford(const forest *self, placed_gate gate, double complex *state) {
    static prism_complex matrices[PRISM_CLIFFORD_COUNT][16];
    static bool known[PRISM_CLIFFORD_COUNT];
    prism_complex *matrix = matrices[gate.gate];
    if (!known[gate.gate]) {
        clifford_unitary(gate.gate, matrix);
        known[gate.gate] = true;
    }
    const size_t low = (size_t)1 << gate.a, high = (size_t)1 << gate.b;
    const size_t offsets[] = {0, low, high, low | high}, order = low == high ? 2 : 4;
    for (size_t base = 0; base < self->size; base++) {
        if (base & (low | high)) {
            continue;
        }
        double complex after[4] = {0};
        for (size_t row = 0; row < order; row++) {
            for (size_t column = 0; column < order; column++) {
                const prism_complex entry = matrix[4 * row + column];
                after[row] += product_of(entry.re + I * entry.im, state[base | offsets[column]]);
            }
        }
        for (size_t row = 0; row < order; row++) {
            state[base | offsets[row]] = after[row];
        }
    }
}

static void apply_toffoli(const forest *self, const oracle_step *next, double complex *state) {
    find_image(self, next->pauli, state);
    for (size_t i = 0; i < self->size; i++) {
        state[i] = (i & next->number) == next->number ? self->image[i] : state[i];
    }
}

/* ---- Branching ----
 * A branch that ends gets a probability of 0, and tidy() removes it. */

static branch copy_of(const forest *self, branch original) {
    const size_t bytes = self->size * sizeof *original.state;
    original.state = memcpy(zeroed(bytes, 1), original.state, bytes);
    return original;
}

/* Returns the outcome's probability. */
static double collapse(const forest *self, const oracle_step *next, bool outcome, branch *at) {
    const double chance = mix(self, 0.5, outcome ? -0.5 : 0.5, next->pauli, at->state);
    at->so_far.probability *= chance < NEGLIGIBLE ? 0 : chance;
    at->pending = outcome;
    if (chance >= NEGLIGIBLE) {
        mix(self, 0, 1 / sqrt(chance), outcome ? next->correction : (pauli_string){0}, at->state);
    }
    return chance;
}

static void measure(forest *self, const oracle_step *next, size_t index) {
    branch *zero = &self->branches.items[index], one = copy_of(self, *zero);
    const double lead = collapse(self, next, true, &one) - collapse(self, next, false, zero);
    if (self->options.likelier) {
        (lead > 1e-12 ? zero : &one)->so_far.probability = 0;
    }
    MUST(ARRAY_PUSH(&self->branches, one));
}

static void add_noise(forest *self, const oracle_step *next, size_t index) {
    const bool is_link = next->kind == DO_LINK;
    if (self->options.noiseless || (is_link && self->branches.items[index].link_fired)) {
        return;
    }
    double spared = 1;
    for (size_t i = 0; i < next->faults; i++) {
        const fault event = self->circuit->faults.items[next->first_fault + i];
        branch hit = copy_of(self, self->branches.items[index]);
        apply_pauli(self, event.pauli, hit.state);
        hit.so_far.probability *= event.probability;
        hit.so_far.faults += !self->options.records;
        hit.pending ^= event.flips_pending;
        hit.link_fired |= is_link;
        MUST(ARRAY_PUSH(&self->branches, hit));
        spared -= event.probability;
    }
    self->branches.items[index].so_far.probability *= spared < 1e-14 ? 0 : spared;
}

static void advance(forest *self, const oracle_step *next, size_t index) {
    branch *at = &self->branches.items[index];
    const double angle = next->half_turns * M_PI / 2;
    switch (next->kind) {
    case DO_CLIFFORD:
        apply_clifford(self, next->gate, at->state);
        break;
    case DO_ROTATE:
        mix(self, cos(angle), -I * sin(angle), next->pauli, at->state);
        break;
    case DO_TOFFOLI:
        apply_toffoli(self, next, at->state);
        break;
    case DO_MEASURE:
        measure(self, next, index);
        break;
    case DO_INVERT:
        at->pending ^= true;
        break;
    case DO_RECORD:
        at->so_far.records |= (uint64_t)at->pending << self->recorded % 64;
        at->recent = at->recent << 1 | at->pending;
        at->pending = false;
        break;
    case DO_FORGET:
        at->pending = false;
        break;
    case DO_FEEDBACK:
    case DO_SWEEP:
        if ((next->kind == DO_SWEEP ? self->options.sweep : 2 * at->recent) >> next->number & 1) {
            apply_pauli(self, next->pauli, at->state);
        }
        break;
    case DO_NOISE:
    case DO_LINK:
        add_noise(self, next, index);
        break;
    case DO_CHAIN:
        at->link_fired = false;
        break;
    case DO_EXPECT:
        find_image(self, next->pauli, at->state);
        at->so_far.values[next->number] = creal(overlap(self, at->state, self->image));
        break;
    }
}

static void follow_record(forest *self) {
    double sums[2] = {0};
    for (size_t i = 0; i < self->branches.count; i++) {
        sums[self->branches.items[i].recent & 1] += self->branches.items[i].so_far.probability;
    }
    self->options.chances[self->recorded] = sums[1] / (sums[0] + sums[1]);
    const bool wanted = bit_of(self->options.records, self->recorded);
    for (size_t i = 0; i < self->branches.count; i++) {
        branch *at = &self->branches.items[i];
        at->so_far.probability *= (at->recent & 1) == wanted ? 1 / sums[wanted] : 0;
    }
}

/* ---- Merging equal branches, which only saves time ---- */

static double print_of(const forest *self, const branch *at) {
    uint64_t seed = 0;
    double complex sum = 0;
    for (size_t i = 0; i < self->size; i++) {
        const double real = test_uniform(&seed);
        sum += product_of(real + I * test_uniform(&seed), at->state[i]);
    }
    double print = norm_of(sum);
    for (size_t i = 0; i < self->circuit->values; i++) {
        print += test_uniform(&seed) * at->so_far.values[i];
    }
    return print;
}

static uint64_t flags_of(const branch *at) {
    return at->so_far.faults << 2 | (uint64_t)at->pending << 1 | at->link_fired;
}

static int compare_branches(const void *left, const void *right) {
    const branch *a = left, *b = right;
    if (a->recent != b->recent) {
        return a->recent < b->recent ? -1 : 1;
    }
    if (flags_of(a) != flags_of(b)) {
        return flags_of(a) < flags_of(b) ? -1 : 1;
    }
    return (a->print > b->print) - (a->print < b->print);
}

static bool are_equal(const forest *self, const branch *a, const branch *b) {
    if (a->recent != b->recent || flags_of(a) != flags_of(b) || fabs(a->print - b->print) > 1e-9) {
        return false;
    }
    const double complex phase = overlap(self, a->state, b->state);
    double distance = 0;
    for (size_t i = 0; i < self->size; i++) {
        distance += norm_of(product_of(phase, a->state[i]) - b->state[i]);
    }
    for (size_t i = 0; i < self->circuit->values; i++) {
        distance += norm_of(a->so_far.values[i] - b->so_far.values[i]);
    }
    return distance < NEGLIGIBLE;
}

static void tidy(forest *self, bool merging) {
    branch *all = self->branches.items;
    size_t kept = 0;
    for (size_t i = 0; i < self->branches.count; i++) {
        if (merging && kept > 0 && are_equal(self, &all[kept - 1], &all[i])) {
            all[kept - 1].so_far.probability += all[i].so_far.probability;
            all[i].so_far.probability = 0;
        }
        if (all[i].so_far.probability > 0) {
            all[kept++] = all[i];
        } else {
            free(all[i].state);
        }
    }
    self->branches.count = kept;
}

static void merge(forest *self) {
    for (size_t i = 0; i < self->branches.count; i++) {
        self->branches.items[i].print = print_of(self, &self->branches.items[i]);
    }
    qsort(self->branches.items, self->branches.count, sizeof(branch), compare_branches);
    tidy(self, true);
}

/* ---- Running ---- */

static void take_step(forest *self, const oracle_step *next) {
    for (size_t i = self->branches.count; i-- > 0;) {
        advance(self, next, i);
    }
    if (next->kind == DO_RECORD && self->options.records) {
        follow_record(self);
    }
    self->recorded += next->kind == DO_RECORD;
    tidy(self, false);
    const bool may_meet = next->faults > 0 || next->kind == DO_FORGET || next->kind == DO_RECORD;
    if (may_meet && self->branches.count > 1) {
        merge(self);
    }
}

ending_list oracle_run(const simple_circuit *circuit, oracle_options options) {
    forest self = {circuit, options, .size = (size_t)1 << circuit->qubits};
    self.image = zeroed(self.size, sizeof *self.image);
    const branch root = {{.probability = 1}, .state = zeroed(self.size, sizeof *root.state)};
    root.state[0] = 1;
    MUST(ARRAY_PUSH(&self.branches, root));
    for (size_t i = 0; i < circuit->steps.count && self.branches.count > 0; i++) {
        take_step(&self, &circuit->steps.items[i]);
    }
    ending_list endings = {0};
    for (size_t i = 0; i < self.branches.count; i++) {
        MUST(ARRAY_PUSH(&endings, self.branches.items[i].so_far));
        free(self.branches.items[i].state);
    }
    free(self.branches.items);
    free(self.image);
    return endings;
}

double keep_exact_faults(ending_list *endings, uint64_t faults) {
    double sum = 0;
    size_t kept = 0;
    for (size_t i = 0; i < endings->count; i++) {
        if (endings->items[i].faults == faults) {
            sum += endings->items[i].probability;
            endings->items[kept++] = endings->items[i];
        }
    }
    endings->count = kept;
    for (size_t i = 0; i < kept; i++) {
        endings->items[i].probability /= sum;
    }
    return sum;
}
