/* Threads that share the items of a loop.
 *
 * Workers start when a loop first needs them and end in team_dismiss(), which every public call
 * reaches before it returns. So a caller may fork between calls, which a lasting pool forbids. */
#ifndef SUPPORT_THREAD_TEAM_H
#define SUPPORT_THREAD_TEAM_H

#include "prismgpu/base.h"

typedef struct thread_team thread_team;

/* `worker` is below the `threads` given to team_run(), and is unique among running tasks. */
typedef void (*team_task)(void *shared, uint64_t item, unsigned worker);

prism_status team_create(unsigned max_threads, thread_team **team);
void team_destroy(thread_team *team);

/* How many threads are worth waking for a loop that takes one thread about `seconds`. */
unsigned team_threads_for(const thread_team *team, uint64_t items, double seconds);

/* Runs the task on items 0 .. items - 1, with the caller as worker 0. If the system refuses a
 * thread, the others do its share. */
void team_run(thread_team *team, unsigned threads, uint64_t items, team_task task, void *shared);

/* Joins the workers. The team can run again afterwards. */
void team_dismiss(thread_team *team);

#endif
