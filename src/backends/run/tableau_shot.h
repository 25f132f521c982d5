/* Runs shots of a program on one tableau, one after another. */
#ifndef BACKENDS_RUN_TABLEAU_SHOT_H
#define BACKENDS_RUN_TABLEAU_SHOT_H

#include "backends/run/faults.h"
#include "backends/run/tableau_program.h"
#include "prismgpu/tableau.h"

typedef struct shot_runner {
    /* ---- Set by the owner, with the rest zeroed ---- */

    const tableau_program *program;
    prism_tableau *tableau; /* starts as |0...0> */
    prism_tableau *saved;   /* for the state after the prefix; if NULL, every shot runs that */
    /* Told the share of the current shot that is done, which may fall. Not NULL. */
    prism_progress_callback progress;
    void *progress_user;
    bool noiseless;

    /* ---- Its own ---- */

    bool has_run;
    uint64_t operations, unreported_operations;
    fault_stream faults;
    bool chain_fired;
    uint64_t *bits;
    uint32_t turns;             /* of loops */
    ARRAY_OF(uint64_t) stored;  /* is `bits`, for a circuit with hidden bits */
    ARRAY_OF(uint64_t) scratch; /* for expressions */
    /* The tableau's record holds only the entries that have not yet been moved to `bits`. */
    uint64_t entries_moved;
    ARRAY_OF(uint32_t) clbits; /* for OpenQASM, where each of those goes */
    ARRAY_OF(uint8_t) entries; /* scratch */
} shot_runner;

/* Writes the record, or the classical bits, to `bits`, which are zero. They are a function of the
 * program and `key`. After a failure, the runner can only be freed. */
prism_status shot_run(shot_runner *runner, uint64_t key, uint64_t *bits);

/* The parts of a shot, for an owner that steps through the circuit itself and has set `bits`.
 * The range holds each of its blocks whole. Moving the record waits for the queued measurements. */
prism_status shot_run_instructions(shot_runner *run, size_t first, size_t end);
prism_status shot_move_record_to_bits(shot_runner *run);

/* Leaves the tableaux to their owner. */
void shot_runner_free(shot_runner *runner);

#endif
