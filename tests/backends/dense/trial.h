/* A circuit with its options, and the oracle's verdicts on a sampler of it. */
#ifndef TESTS_DENSE_TRIAL_H
#define TESTS_DENSE_TRIAL_H

#include "backends/sampler/golden.h"
#include "ledger.h"
#include "random_circuit.h"

enum { RECORD_KINDS = 3 };

static inline uint64_t by_device(uint64_t cpu, uint64_t standin, uint64_t gpu) {
    if (test_on_standin()) {
        return standin;
    }
    return test_on_real_gpu() ? gpu : cpu;
}

typedef struct trial {
    char *text;
    simple_circuit steps;
    uint64_t sweep;
    bool exact_faults;
    uint64_t faults;
    ending_list endings;       /* given the faults */
    double faults_probability; /* if they are exact */
    char label[3000];          /* for a failure's message */
} trial;

/* Takes the text, and runs the oracle. The seed picks the sweep bits, and a number of faults that
 * can happen. */
trial *trial_create(char *text, uint64_t seed, bool exact_faults);
void trial_destroy(trial *self);

/* For raw outputs. They point into the trial. */
prism_compile_options trial_options(const trial *self, prism_record_kind kind);

/* Judges the other two kinds of reference. `offset_of` gives what the options' reference XORs into
 * the raw outputs. */
typedef uint64_t offset_query(void *user, const prism_compile_options *options);
void judge_references(const trial *self, prism_record_kind kind, bool likelier,
                      offset_query *offset_of, void *user);

/* As test_context(), but on a real GPU the tests of a process share one, so CUDA starts once. */
prism_context *device_context(void);

prism_circuit *parsed(const char *text);
prism_sampler *compiled(prism_context *context, const char *text, prism_compile_options options);

/* The shots of one plain core, whose expectations another device matches but for rounding. */
golden plain_shots(const char *text, prism_compile_options options, prism_shots shots);

/* Compares the shots with the probability of every outcome. */
void judge_outcomes(const trial *self, prism_context *context, prism_record_kind kind,
                    prism_shots shots);

/* For any number of outputs. The oracle follows each shot's records, which must be possible, and
 * fit its detectors and expectations. Then each record must be 1 as often as it should, given those
 * before it. Returns the peak of active qubits. */
uint32_t judge_by_replay(prism_context *context, const char *text, prism_shots shots);

#endif
