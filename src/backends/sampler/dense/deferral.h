/* Deferring measurements, which frees their order.
 *
 * A measurement that must wait is replaced by a copy of its Pauli onto a spare qubit, and feedback
 * by gates that this copy controls. The copies commute with each other and with all that follows,
 * so any products of them can be measured in their place, in any order. A product such as a
 * detector follows few rotations, and can often be measured while few qubits are active. */
#ifndef BACKENDS_SAMPLER_DENSE_DEFERRAL_H
#define BACKENDS_SAMPLER_DENSE_DEFERRAL_H

#include "backends/sampler/dense/window.h"

enum { MOST_DEFERRED = 448 };

/* Whether one more operation of any kind can be added. A window that defers runs none to make room.
 */
bool deferral_has_room(const operation_window *window);

/* In place of window_add_measurement(). The basis has MOST_DEFERRED spare qubits. */
prism_status deferral_add_measurement(operation_window *window, uint64_t *product);

/* Negates the row where the form is 1. The form's waiting symbols are deferred outcomes. */
void deferral_negate_if(const operation_window *window, uint64_t *row, const uint64_t *form);

/* In place of window_finish(). A wider beam takes longer to find a better order. */
prism_status deferral_finish(operation_window *window, uint32_t beam_width);

#endif
