/* Making, clearing and destroying a tableau. */
#include "backends/stabilizer/tableau.h"

/* One thread's time for a gate on 512 rows, and for a panel on one byte of the tableau. */
static const double CPU_SECONDS_PER_SLAB_GATE = 8e-9;
static const double CPU_SECONDS_PER_PANEL_BYTE = 0.1e-9;

enum { PURPOSE_COINS = 0x434f494e };

static double cpu_seconds_for(const prism_tableau *tableau, tableau_job job) {
    const double qubits = tableau->num_qubits;
    const double slabs = ceil(qubits / (64 * SLAB_WORDS));
    /* Which outcomes are random is not known. Most circuits have about one for each qubit. */
    const double panels = 1 + fmin(job.measurements, qubits) / PANEL_SIZE;
    const double seconds = CPU_SECONDS_PER_SLAB_GATE * slabs * (job.gates + job.measurements) +
                           CPU_SECONDS_PER_PANEL_BYTE * panels * qubits * qubits / 2;
    return seconds / fmax(1, fmin(slabs, context_threads(tableau->context)));
}

static prism_status place_tableau(prism_tableau *tableau, tableau_job job) {
    const uint32_t qubits = tableau->num_qubits;
    const unsigned threads = job.one_cpu_thread ? 1 : context_threads(tableau->context);
    TRY(team_create(threads, &tableau->team));
    if (job.one_cpu_thread) {
        tableau->route = (route){PRISM_DEVICE_CPU, "the shots are shared among the CPU's threads"};
    } else {
        TRY(route_tableau(tableau->context, qubits, cpu_seconds_for(tableau, job),
                          &tableau->route));
    }
    if (tableau->route.device == PRISM_DEVICE_GPU) {
        const prism_status status = tableau_gpu_create(tableau->context, qubits, &tableau->device);
        TRY(route_after_allocating(tableau->context, status, &tableau->route));
    }
    if (tableau->route.device == PRISM_DEVICE_CPU) {
        TRY(route_check_host_memory(&tableau->route, "tableau", qubits, footprint_tableau(qubits)));
        TRY(tableau_cpu_create(tableau->context, tableau->team, threads, qubits, &tableau->device));
    }
    TRY(ALLOCATE(&tableau->queue.pending, qubits));
    TRY(ALLOCATE(&tableau->queue.uses, qubits));
    prism_tableau_seed(tableau, 0);
    return prism_tableau_clear(tableau);
}

prism_status tableau_create_for_job(prism_context *context, uint32_t num_qubits, tableau_job job,
                                    prism_tableau **tableau) {
    *tableau = NULL;
    prism_tableau *made = NULL;
    TRY(ALLOCATE(&made, 1));
    made->context = prism_context_retain(context);
    made->num_qubits = num_qubits;
    made->tables = clifford_tables_get();
    const prism_status status = place_tableau(made, job);
    if (status != PRISM_OK) {
        prism_tableau_destroy(made);
        return status;
    }
    *tableau = made;
    return PRISM_OK;
}

prism_status prism_tableau_create(prism_context *context, uint32_t num_qubits,
                                  prism_tableau **tableau) {
    REQUIRE_POINTER(tableau);
    *tableau = NULL;
    prism_context *own = NULL;
    if (!context) {
        TRY(prism_context_create(NULL, 0, &own));
    }
    const prism_status status = tableau_create_for_job(context ? context : own, num_qubits,
                                                       (tableau_job){.gates = INFINITY}, tableau);
    prism_context_release(own);
    return status;
}

void prism_tableau_destroy(prism_tableau *tableau) {
    if (!tableau) {
        return;
    }
    if (tableau->device) {
        tableau->device->operations->destroy(tableau->device);
    }
    const operation_queue *queue = &tableau->queue;
    const measurement_record *record = &tableau->record;
    void *arrays[] = {queue->pending,
                      queue->uses,
                      queue->early.items,
                      queue->late.items,
                      queue->measurements.items,
                      queue->columns.items,
                      queue->terms.items,
                      queue->scratch.items,
                      record->entries.items,
                      record->slots.items,
                      record->outcomes.items};
    for (size_t i = 0; i < ARRAY_LENGTH(arrays); i++) {
        free(arrays[i]);
    }
    team_destroy(tableau->team);
    prism_context_release(tableau->context);
    free(tableau);
}

prism_status tableau_conclude(prism_tableau *tableau, prism_status status) {
    team_dismiss(tableau->team);
    tableau->broken = status != PRISM_OK;
    return status;
}

prism_status prism_tableau_clear_record(prism_tableau *tableau) {
    REQUIRE_POINTER(tableau);
    tableau->record.entries.count = tableau->record.slots.count = tableau->record.settled = 0;
    return PRISM_OK;
}

prism_status prism_tableau_clear(prism_tableau *tableau) {
    TRY(prism_tableau_clear_record(tableau));
    queue_forget(tableau);
    return tableau_conclude(tableau, tableau->device->operations->clear(tableau->device));
}

prism_status prism_tableau_synchronize(prism_tableau *tableau) {
    REQUIRE_TABLEAU(tableau);
    return tableau_conclude(tableau, dispatch_all(tableau));
}

void prism_tableau_seed(prism_tableau *tableau, uint64_t seed) {
    tableau->coins = (coin_stream){.key = random_key(seed, PURPOSE_COINS)};
}

void tableau_zero_coins(prism_tableau *tableau) {
    tableau->coins.all_zero = true;
}

uint32_t prism_tableau_num_qubits(const prism_tableau *tableau) {
    return tableau->num_qubits;
}

prism_device prism_tableau_device(const prism_tableau *tableau) {
    return tableau->route.device;
}

const char *prism_tableau_reason(const prism_tableau *tableau) {
    return tableau->route.reason;
}

prism_tableau_stats prism_tableau_get_stats(const prism_tableau *tableau) {
    return tableau->stats;
}

void prism_tableau_set_progress(prism_tableau *tableau, prism_progress_callback callback,
                                void *user) {
    tableau->progress = callback;
    tableau->progress_user = user;
}

double tableau_executor_seconds(const prism_tableau *tableau) {
    return tableau->executor_seconds;
}
