#include "support/thread_team.h"

#include "support/error.h"
#include "support/memory.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

/* Below this much work, starting or waking a thread costs more than it saves. */
static const double SECONDS_PER_THREAD = 100e-6;

typedef struct worker {
    thread_team *team;
    pthread_t thread;
    sem_t start;
} worker;

struct thread_team {
    unsigned max_threads;
    unsigned started; /* workers[1 .. started] are running; the caller is worker 0 */
    worker *workers;
    sem_t finished;
    team_task task; /* NULL tells a woken worker to end */
    void *shared;
    uint64_t items, batch;
    atomic_uint_fast64_t next;
};

static void wait_for(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) { /* a signal handler ran */
    }
}

static void take_items(thread_team *team, unsigned index) {
    for (;;) {
        const uint64_t first = atomic_fetch_add(&team->next, team->batch);
        if (first >= team->items) {
            return;
        }
        for (uint64_t item = first; item < first + team->batch && item < team->items; item++) {
            team->task(team->shared, item, index);
        }
    }
}

static void *worker_main(void *argument) {
    worker *self = argument;
    thread_team *team = self->team;
    for (wait_for(&self->start); team->task; wait_for(&self->start)) {
        take_items(team, (unsigned)(self - team->workers));
        (void)sem_post(&team->finished);
    }
    return NULL;
}

prism_status team_create(unsigned max_threads, thread_team **team) {
    thread_team *made = NULL;
    TRY(ALLOCATE(&made, 1));
    if (ALLOCATE(&made->workers, max_threads) != PRISM_OK) {
        free(made);
        return PRISM_ERROR_MEMORY;
    }
    made->max_threads = max_threads;
    (void)sem_init(&made->finished, 0, 0);
    *team = made;
    return PRISM_OK;
}

void team_destroy(thread_team *team) {
    if (team) {
        team_dismiss(team);
        (void)sem_destroy(&team->finished);
        free(team->workers);
        free(team);
    }
}

unsigned team_threads_for(const thread_team *team, uint64_t items, double seconds) {
    const unsigned most = items < team->max_threads ? (unsigned)items : team->max_threads;
    if (seconds < SECONDS_PER_THREAD || most < 1) {
        return 1;
    }
    const double worthwhile = seconds / SECONDS_PER_THREAD;
    return worthwhile < most ? (unsigned)worthwhile : most;
}

void team_run(thread_team *team, unsigned threads, uint64_t items, team_task task, void *shared) {
    if (threads == 1) { /* the atomics below would cost more than a small task */
        for (uint64_t item = 0; item < items; item++) {
            task(shared, item, 0);
        }
        return;
    }
    team->task = task;
    team->shared = shared;
    team->items = items;
    /* Neighbouring items share pages, so take several at once, but few enough to end together. */
    team->batch = items / (32ULL * threads) + 1;
    atomic_store(&team->next, 0);

    unsigned helpers = 0;
    for (; helpers + 1 < threads; helpers++) {
        worker *helper = &team->workers[helpers + 1];
        if (helpers == team->started) {
            helper->team = team;
            (void)sem_init(&helper->start, 0, 0);
            if (pthread_create(&helper->thread, NULL, worker_main, helper) != 0) {
                (void)sem_destroy(&helper->start);
                break;
            }
            team->started++;
        }
        (void)sem_post(&helper->start);
    }
    take_items(team, 0);
    for (; helpers > 0; helpers--) {
        wait_for(&team->finished);
    }
}

void team_dismiss(thread_team *team) {
    team->task = NULL;
    for (unsigned i = 1; i <= team->started; i++) {
        (void)sem_post(&team->workers[i].start);
    }
    for (; team->started > 0; team->started--) {
        (void)pthread_join(team->workers[team->started].thread, NULL);
        (void)sem_destroy(&team->workers[team->started].start);
    }
}
