/* Making a statevector, and running its queue. */
#include "backends/statevector/statevector.h"

#include "support/clock.h"

/* One thread's time for a gate on one amplitude, with the usual share of fusion. */
static const double CPU_SECONDS_PER_GATE_AMPLITUDE = 0.15e-9;
/* Touching the state's pages and sampling it cost about this many gates. */
static const double CPU_FIXED_GATES = 30;

static prism_status place_state(prism_statevector *state, double gates) {
    const double amplitudes = ldexp(1, state->num_qubits < 1000 ? (int)state->num_qubits : 1000);
    const double cpu_seconds = CPU_SECONDS_PER_GATE_AMPLITUDE * (gates + CPU_FIXED_GATES) *
                               amplitudes / context_threads(state->context);
    TRY(route_statevector(state->context, state->num_qubits, cpu_seconds, &state->route));
    if (state->route.device == PRISM_DEVICE_GPU) {
        const prism_status status =
            gpu_executor_create(state->context, state->num_qubits, &state->device);
        TRY(route_after_allocating(state->context, status, &state->route));
    }
    if (state->route.device == PRISM_DEVICE_CPU) {
        TRY(route_check_host_memory(&state->route, "statevector", state->num_qubits,
                                    footprint_statevector(state->num_qubits)));
        TRY(cpu_executor_create(state->context, state->num_qubits, &state->device));
    }
    return prism_statevector_clear(state);
}

prism_status statevector_create_for_job(prism_context *context, uint32_t num_qubits, double gates,
                                        prism_statevector **state) {
    *state = NULL;
    prism_statevector *made = NULL;
    TRY(ALLOCATE(&made, 1));
    made->context = prism_context_retain(context);
    made->num_qubits = num_qubits;
    const prism_status status = place_state(made, gates);
    if (status != PRISM_OK) {
        prism_statevector_destroy(made);
        return status;
    }
    *state = made;
    return PRISM_OK;
}

prism_status prism_statevector_create(prism_context *context, uint32_t num_qubits,
                                      prism_statevector **state) {
    REQUIRE_POINTER(state);
    *state = NULL;
    prism_context *own = NULL;
    if (!context) {
        TRY(prism_context_create(NULL, 0, &own));
    }
    const prism_status status =
        statevector_create_for_job(context ? context : own, num_qubits, INFINITY, state);
    prism_context_release(own);
    return status;
}

void prism_statevector_destroy(prism_statevector *state) {
    if (!state) {
        return;
    }
    if (state->device) {
        state->device->operations->destroy(state->device);
    }
    planner_free(&state->planning);
    queue_free(&state->queue);
    prism_context_release(state->context);
    free(state);
}

prism_status statevector_survive(prism_statevector *state, prism_status status) {
    state->broken = status != PRISM_OK;
    return status;
}

void statevector_start_over(prism_statevector *state, bool all_live) {
    const uint64_t wires = low_mask(state->num_qubits);
    state->layout = (state_layout){.positions = state->device->positions, .live = all_live * wires};
    for (int i = 0; i < MAX_WIRES; i++) {
        state->wire_of[i] = state->layout.position_of[i] = state->layout.wire_at[i] = (uint8_t)i;
    }
    queue_clear(&state->queue);
    state->queue.classical = (classical_part){.known = !all_live * wires, .scale = {1, 0}};
}

prism_status prism_statevector_clear(prism_statevector *state) {
    REQUIRE_POINTER(state);
    statevector_start_over(state, false);
    const prism_complex one = {1, 0};
    return statevector_survive(state, state->device->operations->write(state->device, &one, 1));
}

uint32_t prism_statevector_num_qubits(const prism_statevector *state) {
    return state->num_qubits;
}

prism_device prism_statevector_device(const prism_statevector *state) {
    return state->route.device;
}

const char *prism_statevector_reason(const prism_statevector *state) {
    return state->route.reason;
}

prism_statevector_stats prism_statevector_get_stats(const prism_statevector *state) {
    return state->stats;
}

void prism_statevector_set_progress(prism_statevector *state, prism_progress_callback callback,
                                    void *user) {
    state->progress = callback;
    state->progress_user = user;
}

prism_status statevector_check_qubits(const prism_statevector *state, const uint32_t *qubits,
                                      size_t count, uint64_t *mask) {
    if (count > 0) {
        REQUIRE_POINTER(qubits);
    }
    uint64_t seen = 0;
    for (size_t j = 0; j < count; j++) {
        if (qubits[j] >= state->num_qubits) {
            return FAIL(PRISM_ERROR_ARGUMENT, "qubit %u is out of range for %u qubits", qubits[j],
                        state->num_qubits);
        }
        if (bit_at(seen, qubits[j])) {
            return FAIL(PRISM_ERROR_ARGUMENT, "qubit %u is named twice", qubits[j]);
        }
        seen |= bit_mask(qubits[j]);
    }
    if (mask) {
        *mask = seen;
    }
    return PRISM_OK;
}

prism_status check_finite(const prism_complex *numbers, uint64_t count, const char *what) {
    if (!numbers) {
        return FAIL(PRISM_ERROR_ARGUMENT, "the pointer to the first %s is NULL", what);
    }
    for (uint64_t i = 0; i < count; i++) {
        if (!isfinite(numbers[i].re) || !isfinite(numbers[i].im)) {
            return FAIL(PRISM_ERROR_ARGUMENT, "%s %llu is not finite", what, (unsigned long long)i);
        }
    }
    return PRISM_OK;
}

static prism_status run_passes(prism_statevector *state) {
    planner *plan = &state->planning;
    prism_statevector_stats *stats = &state->stats;
    double start = clock_seconds();
    TRY(queue_close(&state->queue));
    TRY(planner_begin(plan, &state->device->machine, &state->queue, &state->layout));
    while (planner_gates_left(plan) > 0) {
        TRY(planner_next(plan));
        stats->planning_seconds += clock_seconds() - start;
        stats->passes++;
        stats->steps += plan->pass.steps.count;
        stats->full_passes +=
            ldexp(1, (int)count_bits(plan->pass.live_after) - (int)state->num_qubits);
        TRY(state->device->operations->run_pass(state->device, &plan->pass));

        const double left = (double)planner_gates_left(plan) / (double)state->queue.gates.count;
        if (state->progress && !state->progress(state->progress_user, 1 - left)) {
            return FAIL(PRISM_ERROR_CANCELLED, "cancelled by the progress callback");
        }
        start = clock_seconds();
    }
    return PRISM_OK;
}

prism_status statevector_flush(prism_statevector *state) {
    if (state->queue.gates.count == 0) {
        return PRISM_OK;
    }
    const prism_status running = run_passes(state);
    const prism_status finishing = state->device->operations->finish(state->device);
    queue_clear(&state->queue);
    return statevector_survive(state, finishing != PRISM_OK ? finishing : running);
}

prism_status prism_statevector_synchronize(prism_statevector *state) {
    REQUIRE_STATE(state);
    return statevector_flush(state);
}
