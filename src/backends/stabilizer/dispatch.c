/* Handing queued work to the executor, and collecting outcomes from it. */
#include "backends/stabilizer/tableau.h"
#include "support/clock.h"

static prism_status timed(prism_tableau *tableau, prism_status (*work)(prism_tableau *)) {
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
    return count ? tableau->device->operations->run_gates(tableau->device, gates->items, count)
                 : PRISM_OK;
}

prism_status dispatch_early_gates(prism_tableau *tableau) {
    return timed(tableau, run_early_gates);
}

/* Reads slots first .. first + count - 1 into the start of record.outcomes. */
static prism_status read_slots(prism_tableau *tableau, uint32_t first, uint32_t count) {
    tableau_executor *device = tableau->device;
    TRY(ARRAY_RESERVE(&tableau->record.outcomes, count));
    return device->operations->read(device, tableau->record.outcomes.items,
                                    device->panel.view.outcomes + first, count);
}

static prism_status load_batch(prism_tableau *tableau, bool evaluate) {
    const operation_queue *queue = &tableau->queue;
    const uint32_t count = (uint32_t)queue->measurements.count;
    const measurement_batch batch = {queue->measurements.items, queue->columns.items, count,
                                     (uint32_t)queue->columns.count, queue->next_slot - count};
    tableau_executor *device = tableau->device;
    TRY(device->operations->load_batch(device, &batch));
    if (evaluate) {
        TRY(device->operations->evaluate(device));
        TRY(read_slots(tableau, batch.first_slot, count));
    }
    return PRISM_OK;
}

static void close_batch(operation_queue *queue) {
    queue->measurements.count = queue->columns.count = queue->terms.count = 0;
    queue->batch_number++;
}

/* The measurements commute, so one that is determinate before the batch stays so, with the same
 * outcome, and changes nothing. Only the others need panels. */
static prism_status run_batch(prism_tableau *tableau) {
    operation_queue *queue = &tableau->queue;
    tableau_executor *device = tableau->device;
    panel_arguments *panel = &device->panel;
    const uint32_t count = (uint32_t)queue->measurements.count;
    const bool evaluate = count > device->unasked_batch;
    TRY(run_early_gates(tableau));
    TRY(load_batch(tableau, evaluate));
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
        TRY(device->operations->run_panel(device));
        tableau->stats.panels++;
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

prism_status dispatch_batch(prism_tableau *tableau) {
    return timed(tableau, run_batch);
}

prism_status dispatch_peek(prism_tableau *tableau, uint8_t *outcome) {
    TRY(load_batch(tableau, true));
    *outcome = tableau->record.outcomes.items[0];
    close_batch(&tableau->queue);
    tableau->queue.next_slot--;
    return PRISM_OK;
}

static prism_status run_all(prism_tableau *tableau) {
    measurement_record *record = &tableau->record;
    if (tableau->queue.measurements.count > 0) {
        TRY(run_batch(tableau));
    }
    TRY(run_early_gates(tableau));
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
    return timed(tableau, run_all);
}
