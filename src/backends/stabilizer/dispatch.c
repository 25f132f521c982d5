/* Handing queued work to the executor, and collecting outcomes from it. */
#include "backends/stabilizer/tableau.h"
#include "support/clock.h"

/* Reading the clock costs as much as a few operations on a slab, so less work than this on the CPU
 * goes untimed. */
enum { FEWEST_TIMED_OPERATIONS = 256 };

/* `operations` is how many the work has for each chunk. */
static inline prism_status timed(prism_tableau *tableau, size_t operations,
                                 prism_status (*work)(prism_tableau *)) {
    if (tableau->route.device == PRISM_DEVICE_CPU &&
        operations * tableau->device->panel.view.chunks < FEWEST_TIMED_OPERATIONS) {
        return work(tableau);
    }
    const double start = clock_seconds();
    const prism_status status = work(tableau);
    tableau->executor_seconds += clock_seconds() - start;
    return status;
}

static prism_status run_early_gates(prism_tableau *tableau) {
    gate_list *gates = &tableau->queue.early;
    const size_t count = gates->count;
    gates->count = 0;
    tableau->stats.gates += count;
    return tableau->device->operations->run_gates(tableau->device, gates->items, count);
}

prism_status dispatch_early_gates(prism_tableau *tableau) {
    const size_t count = tableau->queue.early.count;
    return count ? timed(tableau, count, run_early_gates) : PRISM_OK;
}

/* Reads slots first .. first + count - 1 into the start of record.outcomes. */
static prism_status read_slots(prism_tableau *tableau, uint32_t first, uint32_t count) {
    tableau_executor *device = tableau->device;
    TRY(ARRAY_RESERVE(&tableau->record.outcomes, count));
    return device->operations->read(device, tableau->record.outcomes.items,
                                    device->panel.view.outcomes + first, count);
}

static prism_status load_batch(prism_tableau *tableau) {
    const operation_queue *queue = &tableau->queue;
    const uint32_t count = (uint32_t)queue->measurements.count;
    const measurement_batch batch = {queue->measurements.items, queue->columns.items, count,
                                     (uint32_t)queue->columns.count, queue->next_slot - count};
    return tableau->device->operations->load_batch(tableau->device, &batch);
}

static prism_status evaluate_batch(prism_tableau *tableau) {
    const measurement_batch *batch = &tableau->device->panel.batch;
    TRY(load_batch(tableau));
    TRY(tableau->device->operations->evaluate(tableau->device));
    return read_slots(tableau, batch->first_slot, batch->count);
}

static prism_status run_panel(prism_tableau *tableau) {
    tableau->stats.panels++;
    return tableau->device->operations->run_panel(tableau->device);
}

static void close_batch(operation_queue *queue) {
    queue->measurements.count = queue->columns.count = queue->terms.count = 0;
    queue->batch_number++;
}

/* The measurements commute, so one that is determinate before the batch stays so, with the same
 * outcome, and changes nothing. Only the others need panels. */
prism_status dispatch_batch(prism_tableau *tableau) {
    operation_queue *queue = &tableau->queue;
    tableau_executor *device = tableau->device;
    panel_arguments *panel = &device->panel;
    const uint32_t count = (uint32_t)queue->measurements.count;
    const bool evaluate = count > device->unasked_batch;
    TRY(dispatch_early_gates(tableau));
    TRY(timed(tableau, queue->columns.count, evaluate ? evaluate_batch : load_batch));
    tableau->stats.batches++;
    for (uint32_t next = 0; next < count;) {
        for (panel->count = 0; next < count && panel->count < PANEL_SIZE; next++) {
            if (!evaluate || tableau->record.outcomes.items[next] == OUTCOME_RANDOM) {
                panel->members[panel->count++] = next;
            }
        }
        if (panel->count == 0) {
            break;
        }
        TRY(timed(tableau, FEWEST_TIMED_OPERATIONS, run_panel));
        if (tableau->progress && !tableau->progress(tableau->progress_user, (double)next / count)) {
            return FAIL(PRISM_ERROR_CANCELLED, "cancelled by the progress callback");
        }
    }
    close_batch(queue);
    const gate_list empty = queue->early;
    queue->early = queue->late;
    queue->late = empty;
    return PRISM_OK;
}

prism_status dispatch_peek(prism_tableau *tableau, uint8_t *outcome) {
    TRY(evaluate_batch(tableau));
    *outcome = tableau->record.outcomes.items[0];
    close_batch(&tableau->queue);
    tableau->queue.next_slot--;
    return PRISM_OK;
}

static prism_status complete_record(prism_tableau *tableau) {
    measurement_record *record = &tableau->record;
    if (record->slots.count > 0 && tableau->queue.next_slot > 0) {
        TRY(read_slots(tableau, 0, tableau->queue.next_slot));
    }
    for (size_t i = 0; i < record->slots.count; i++) {
        const uint32_t slot = record->slots.items[i];
        record->entries.items[record->settled++] ^=
            slot == NO_SLOT ? 0 : record->outcomes.items[slot];
    }
    record->slots.count = 0;
    tableau->queue.next_slot = 0;
    return tableau->device->operations->finish(tableau->device);
}

prism_status dispatch_all(prism_tableau *tableau) {
    if (tableau->queue.measurements.count > 0) {
        TRY(dispatch_batch(tableau));
    }
    TRY(dispatch_early_gates(tableau));
    return timed(tableau, 0, complete_record);
}
