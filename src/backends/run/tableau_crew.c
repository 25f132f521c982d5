#include "backends/run/tableau_crew.h"

#include "backends/run/tableau_shot.h"
#include "backends/stabilizer/queueing.h"
#include "context/routing.h"
#include "kernels/philox.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/thread_team.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum {
    KEY_OF_SHOTS = 4,
    /* Up to here a tableau takes 8 MiB, and threads gain more from a shot each than from sharing.
     */
    MAX_QUBITS_FOR_ONE_THREAD = 4096,
    /* Shots are taken in batches, but small enough that the threads end together. */
    BATCHES_PER_THREAD = 64,
    MAX_SHOTS_PER_BATCH = 256
};

/* Rough, and only to choose the number of threads. */
static const double SECONDS_PER_SHOT = 2e-6, SECONDS_PER_OPERATION = 2e-8;

typedef struct crew crew;

typedef struct member {
    crew *all;
    shot_runner runner;
    tally counts;
    uint64_t shots_unreported;
    double seconds;
} member;

struct crew {
    prism_context *context;
    const tableau_program *program;
    const prism_run_options *options;
    prism_tableau *routed;
    uint64_t key, batch;
    member *members; /* the first works on the calling thread */
    unsigned size;
    double reported;
    _Atomic uint64_t next_shot, shots_done;

    /* The first failure stops everyone. Messages are kept per thread, so it leaves a copy. */
    _Atomic prism_status status;
    char message[ERROR_MESSAGE_BYTES];
};

static tableau_job job_of(const tableau_program *program, uint64_t shots) {
    const circuit_totals *totals = &program->circuit.totals;
    const double repeated_gates = fmax(0, (double)totals->gates - program->prefix_gates);
    return (tableau_job){.gates = program->prefix_gates + (double)shots * repeated_gates,
                         .measurements = (double)shots *
                                         ((double)totals->measurements + (double)totals->resets)};
}

prism_status crew_route(prism_context *context, const tableau_program *program, uint64_t shots,
                        prism_tableau **routed) {
    return tableau_create_for_job(context, program->circuit.num_qubits, job_of(program, shots),
                                  routed);
}

/* ---- One member's work ---- */

static bool report_progress(crew *all, double shots_done) {
    const prism_run_options *options = all->options;
    all->reported = fmax(all->reported, fmin(1, shots_done / fmax(1, (double)options->shots)));
    return !options->progress || options->progress(options->progress_user, all->reported);
}

static bool may_go_on(void *user, double share_of_shot) {
    member *self = user;
    crew *all = self->all;
    const uint64_t done =
        atomic_fetch_add(&all->shots_done, self->shots_unreported) + self->shots_unreported;
    self->shots_unreported = 0;
    return atomic_load(&all->status) == PRISM_OK &&
           (self != all->members || report_progress(all, (double)done + share_of_shot));
}

/* The run is routed once: asking again for a job on the CPU would count it twice towards starting
 * CUDA. */
static prism_status create_tableau(const crew *all, prism_tableau **tableau) {
    tableau_job job = job_of(all->program, all->options->shots);
    job.one_cpu_thread = prism_tableau_device(all->routed) == PRISM_DEVICE_CPU;
    return tableau_create_for_job(all->context, all->program->circuit.num_qubits, job, tableau);
}

/* Copying a tableau costs about as much as a gate on every few qubits. */
static prism_status prepare_member(member *self) {
    const crew *all = self->all;
    shot_runner *runner = &self->runner;
    *runner = (shot_runner){.program = all->program, .progress = may_go_on, .progress_user = self};
    if (all->size > 1) {
        TRY(create_tableau(all, &runner->tableau));
    } else {
        runner->tableau = all->routed;
    }
    if (all->options->shots <= all->size ||
        4 * all->program->prefix_gates < all->program->circuit.num_qubits) {
        return PRISM_OK;
    }
    const prism_status status = create_tableau(all, &runner->saved);
    if (runner->saved && prism_tableau_device(runner->saved) != prism_tableau_device(all->routed)) {
        prism_tableau_destroy(
            runner->saved); /* the GPU is full, and is quicker to run the gates again */
        runner->saved = NULL;
    }
    return status == PRISM_ERROR_MEMORY ? PRISM_OK : status;
}

static prism_status count_shot(member *self, uint64_t shot) {
    uint64_t *row = NULL;
    TRY(tally_reserve(&self->counts, 1, &row));
    row[0] = 1;
    memset(row + 1, 0, self->counts.words * sizeof *row);
    TRY(shot_run(&self->runner, random_key(self->all->key, shot), row + 1));
    self->shots_unreported++;
    return tally_commit(&self->counts, 1);
}

static prism_status take_shots(member *self) {
    crew *all = self->all;
    const uint64_t shots = all->options->shots;
    while (atomic_load(&all->status) == PRISM_OK) {
        const uint64_t first = atomic_fetch_add(&all->next_shot, all->batch);
        if (first >= shots) {
            break;
        }
        if (!self->runner.tableau) {
            TRY(prepare_member(self));
        }
        const double start = clock_seconds();
        for (uint64_t shot = first; shot < first + all->batch && shot < shots; shot++) {
            TRY(count_shot(self, shot));
        }
        self->seconds += clock_seconds() - start;
    }
    return tally_finish(&self->counts);
}

static void work(void *shared, uint64_t item, unsigned thread) {
    (void)item;
    crew *all = shared;
    const prism_status status = take_shots(&all->members[thread]);
    prism_status earlier = PRISM_OK;
    if (status != PRISM_OK && atomic_compare_exchange_strong(&all->status, &earlier, status)) {
        (void)snprintf(all->message, sizeof all->message, "%s", prism_last_error());
    }
}

/* ---- The whole crew ---- */

static unsigned choose_size(const crew *all, const thread_team *team) {
    const prism_circuit *circuit = &all->program->circuit;
    const uint64_t shots = all->options->shots;
    if (prism_tableau_device(all->routed) == PRISM_DEVICE_GPU ||
        circuit->num_qubits > MAX_QUBITS_FOR_ONE_THREAD) {
        return 1;
    }
    const double seconds =
        SECONDS_PER_SHOT + SECONDS_PER_OPERATION * (double)circuit->totals.operations;
    return team_threads_for(team, shots, (double)shots * seconds);
}

static void add_to_summary(const member *self, prism_run_summary *summary) {
    const prism_tableau_stats stats = prism_tableau_get_stats(self->runner.tableau);
    summary->plan.gates += stats.gates;
    summary->plan.measurements += stats.measurements;
    summary->plan.batches += stats.batches;
    summary->plan.panels += stats.panels;
    summary->plan.tableaux++;
    const double queueing = self->seconds - tableau_executor_seconds(self->runner.tableau);
    summary->seconds.compile += fmax(0, queueing) / self->all->size;
}

static prism_status run_members(crew *all, thread_team *team, tally *counts,
                                prism_run_summary *summary) {
    const unsigned size = choose_size(all, team);
    const uint64_t batch = all->options->shots / BATCHES_PER_THREAD / size + 1;
    all->batch = batch < MAX_SHOTS_PER_BATCH ? batch : MAX_SHOTS_PER_BATCH;
    TRY(ALLOCATE(&all->members, size));
    all->size = size;
    for (unsigned i = 0; i < size; i++) {
        all->members[i] = (member){.all = all, .counts = tally_alike(counts)};
    }

    team_run(team, size, size, work, all);
    if (all->status != PRISM_OK) {
        return FAIL(all->status, "%s", all->message);
    }
    for (unsigned i = 0; i < size; i++) {
        TRY(tally_absorb(counts, &all->members[i].counts));
        if (all->members[i].runner.tableau) {
            add_to_summary(&all->members[i], summary);
        }
    }
    return report_progress(all, INFINITY) ? PRISM_OK
                                          : FAIL(PRISM_ERROR_CANCELLED, "the run was cancelled");
}

prism_status crew_run(prism_context *context, const tableau_program *program,
                      const prism_run_options *options, prism_tableau *routed, tally *counts,
                      prism_run_summary *summary) {
    thread_team *team = NULL;
    TRY(team_create(context_threads(context), &team));
    crew all = {.context = context,
                .program = program,
                .options = options,
                .routed = routed,
                .key = random_key(summary->seed, KEY_OF_SHOTS)};
    const prism_status status = run_members(&all, team, counts, summary);
    team_destroy(team);
    prism_tableau_set_progress(routed, NULL, NULL);
    for (unsigned i = 0; i < all.size; i++) {
        shot_runner *runner = &all.members[i].runner;
        prism_tableau_destroy(runner->tableau == routed ? NULL : runner->tableau);
        prism_tableau_destroy(runner->saved);
        shot_runner_free(runner);
        free(all.members[i].counts.cells.items);
    }
    free(all.members);
    return status;
}
