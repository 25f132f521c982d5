/* What the planner makes of small random circuits, against the oracle, to 1e-12. */
#include "disguise.h"
#include "enumeration.h"
#include "trial.h"

#include <math.h>

typedef struct hearing {
    const trial *subject;
    prism_context *context;
    prism_circuit *circuit;
    disguise style;
    prism_record_kind kind;
    ledger book;
    uint64_t raw_reference, outputs_mask;
} hearing;

static compiled_rows rows_of(const hearing *self, const prism_compile_options *options) {
    compiled_rows made;
    if (compile_rows(self->context, self->circuit, options, NULL, &made) != PRISM_OK) {
        ck_abort_msg("%s, in\n%s", prism_last_error(), self->subject->label);
    }
    return made;
}

static void see_shot(void *user, const uint64_t *bits, const double *values, double probability) {
    hearing *self = user;
    const trial *subject = self->subject;
    ledger_see(&self->book, undisguised(&subject->steps, self->style, self->kind, bits), values,
               probability / (subject->exact_faults ? subject->faults_probability : 1));
}

static uint64_t reference_offset(void *user, const prism_compile_options *options) {
    const hearing *self = user;
    compiled_rows made = rows_of(self, options);
    const uint64_t offset = (made.reference[0] ^ self->raw_reference) & self->outputs_mask;
    compiled_rows_free(&made);
    return offset;
}

/* Returns whether the paths could be enumerated. */
static bool hear(hearing *self, bool likelier) {
    const trial *subject = self->subject;
    const prism_compile_options options = trial_options(subject, self->kind);
    compiled_rows made = rows_of(self, &options);
    self->book = ledger_expecting(&subject->steps, &subject->endings, self->kind);
    const bool whole = enumerate_shots(&made, subject->faults, see_shot, self);
    if (whole) {
        char label[sizeof subject->label + 100];
        (void)snprintf(label, sizeof label, "# record kind %d, disguise %u %u %u\n%s", self->kind,
                       self->style.blanks, self->style.spacing, self->style.rotations,
                       subject->label);
        ledger_assert_exact(&self->book, label);
    } else {
        judge_outcomes(subject, self->context, self->kind, (prism_shots){.shots = 20000});
    }
    if (self->style.blanks == 0 && self->style.rotations == 0) {
        self->raw_reference = made.reference[0];
        self->outputs_mask = (UINT64_C(1) << steps_outputs(&subject->steps, self->kind)) - 1;
        judge_references(subject, self->kind, likelier, reference_offset, self);
    }
    free(self->book.entries.items);
    compiled_rows_free(&made);
    return whole;
}

typedef struct docket {
    uint64_t first_seed, circuits;
    circuit_family family;
    unsigned branchings;
    bool exact_faults;
    disguise style;
} docket;

static void hear_all(docket list) {
    prism_context *context = test_context(NULL, 0);
    uint64_t only_sampled = 0;
    for (uint64_t seed = list.first_seed; seed < list.first_seed + list.circuits; seed++) {
        trial *subject = trial_create(random_circuit(seed, list.family, list.branchings), seed,
                                      list.exact_faults);
        char *text = disguised(subject->text, list.style, seed);
        hearing self = {subject, context, parsed(text), .style = list.style};
        for (int kind = 0; kind < RECORD_KINDS; kind++) {
            self.kind = kind;
            only_sampled += !hear(&self, list.family == FAMILY_SEPARATE);
        }
        prism_circuit_destroy(self.circuit);
        free(text);
        trial_destroy(subject);
    }
    ck_assert_uint_le(only_sampled, RECORD_KINDS * list.circuits / 20);
    prism_context_release(context);
}

START_TEST(any_circuits) {
    hear_all((docket){0, 2500, FAMILY_ANY, .branchings = 7});
    hear_all((docket){10000, 500, FAMILY_ANY, .branchings = 11});
}
END_TEST

START_TEST(separate_qubits_take_the_likelier_reference) {
    hear_all((docket){20000, 500, FAMILY_SEPARATE, .branchings = 7});
}
END_TEST

START_TEST(exact_faults) {
    hear_all((docket){30000, 600, FAMILY_ANY, .branchings = 9, .exact_faults = true});
    hear_all((docket){40000, 300, FAMILY_CLIFFORD, .branchings = 9, .exact_faults = true});
}
END_TEST

START_TEST(long_rows_and_many_qubits) {
    hear_all((docket){50000, 200, FAMILY_ANY, 8, .style = {.blanks = 57, .spacing = 30}});
    hear_all((docket){60000, 200, FAMILY_ANY, 8, .style = {.blanks = 300}});
    hear_all((docket){70000, 100, FAMILY_ANY, 8, true, .style = {.blanks = 300}});
    hear_all((docket){80000, 60, FAMILY_ANY, 8, .style = {.blanks = 2100}});
}
END_TEST

START_TEST(more_operations_than_the_planner_keeps_waiting) {
    hear_all((docket){90000, 20, FAMILY_ANY, 6, .style = {.rotations = 1500}});
}
END_TEST

Suite *test_suite(void) {
    return suite_of("dense exact",
                    (const TTest *[]){any_circuits, separate_qubits_take_the_likelier_reference,
                                      exact_faults, long_rows_and_many_qubits,
                                      more_operations_than_the_planner_keeps_waiting, NULL});
}
