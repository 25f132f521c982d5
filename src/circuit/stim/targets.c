/* A line's targets as instructions. Targets go straight to the circuit's pools, and a line is cut
 * into several instructions wherever they must be treated differently. */
#include "circuit/rotation.h"
#include "circuit/stim/parser.h"
#include "kernels/clifford.h"

/* ---- Building instructions ---- */

/* Ends the instruction with the targets so far, and starts another like it. */
static prism_status push_targets(stim_parser *p) {
    instruction *step = &p->step;
    step->num_targets = (uint32_t)p->circuit->targets.count - step->first_target;
    TRY(circuit_push(p->circuit, step));
    step->first_target += step->num_targets;
    return PRISM_OK;
}

/* The same, unless that would do nothing. */
static prism_status end_run(stim_parser *p) {
    if (p->syntax.ignored) {
        p->circuit->targets.count = p->step.first_target;
    }
    return p->circuit->targets.count > p->step.first_target ? push_targets(p) : PRISM_OK;
}

/* Makes these hold for the targets that follow. */
static prism_status switch_run(stim_parser *p, opcode op, uint8_t pauli, bool inverted) {
    if (p->step.op != op || p->step.pauli != pauli || p->step.inverted != inverted) {
        TRY(end_run(p));
        p->step.op = (uint8_t)op;
        p->step.pauli = pauli;
        p->step.inverted = inverted;
    }
    return PRISM_OK;
}

static prism_status add_target(stim_parser *p, uint32_t value) {
    return ARRAY_PUSH(&p->circuit->targets, value);
}

static prism_status add_term(stim_parser *p, uint32_t qubit, uint8_t pauli) {
    const prism_pauli_term term = {qubit, pauli};
    return ARRAY_PUSH(&p->circuit->terms, term);
}

/* Adds an instruction whose terms are those from `first` on. */
static prism_status push_terms(stim_parser *p, opcode op, size_t first, bool inverted) {
    instruction step = p->step;
    step.op = (uint8_t)op;
    step.pauli = PRISM_PAULI_I;
    step.inverted = inverted;
    step.first_target = (uint32_t)first;
    step.num_targets = (uint32_t)(p->circuit->terms.count - first);
    return circuit_push(p->circuit, &step);
}

/* Old places need not be kept: one counts only if the term there has that qubit. */
static prism_status reserve_term_places(stim_parser *p) {
    if (p->num_term_places < p->circuit->num_qubits) {
        const uint32_t count = 2 * p->circuit->num_qubits;
        uint32_t *places = NULL;
        TRY(ALLOCATE(&places, count));
        free(p->term_places);
        p->term_places = places;
        p->num_term_places = count;
    }
    return PRISM_OK;
}

/* Multiplies out the terms from `first` on, so that no qubit comes twice and none has I. The
 * product was i^`*phase` times what is left. */
static prism_status merge_terms(stim_parser *p, size_t first, uint32_t *phase) {
    TRY(reserve_term_places(p));
    prism_pauli_term *terms = p->circuit->terms.items;
    size_t end = first;
    *phase = 0;
    for (size_t i = first; i < p->circuit->terms.count; i++) {
        const prism_pauli_term term = terms[i];
        const uint32_t place = p->term_places[term.qubit];
        if (place >= first && place < end && terms[place].qubit == term.qubit) {
            const uint32_t left = terms[place].pauli;
            terms[place].pauli = left ^ term.pauli;
            *phase += pauli_phase(left) + pauli_phase(term.pauli) +
                      2 * (bit_at(left, 1) & term.pauli) - pauli_phase(left ^ term.pauli);
        } else {
            p->term_places[term.qubit] = (uint32_t)end;
            terms[end++] = term;
        }
    }
    p->circuit->terms.count = first;
    for (size_t i = first; i < end; i++) {
        if (terms[i].pauli != PRISM_PAULI_I) {
            terms[p->circuit->terms.count++] = terms[i];
        }
    }
    return PRISM_OK;
}

/* ---- Rotations ---- */

static prism_status rotate(stim_parser *p, uint32_t qubit, uint8_t pauli, double half_turns) {
    const controlled_axis axis = {.num_factors = 1, .terms = {{qubit, pauli}}};
    return rotation_append(p->circuit, &p->step, &axis, half_turns);
}

static prism_status add_rotated_qubit(stim_parser *p, uint32_t qubit) {
    if (p->syntax.pauli != PRISM_PAULI_I) {
        return rotate(p, qubit, p->syntax.pauli, p->angles[0]);
    }
    TRY(rotate(p, qubit, PRISM_PAULI_Z, p->angles[2]));
    TRY(rotate(p, qubit, PRISM_PAULI_Y, p->angles[0]));
    return rotate(p, qubit, PRISM_PAULI_Z, p->angles[1]);
}

static prism_status add_rotated_pair(stim_parser *p, const stim_target pair[2]) {
    const controlled_axis axis = {
        .num_factors = 2,
        .terms = {{pair[0].value, p->syntax.pauli}, {pair[1].value, p->syntax.pauli}}};
    return rotation_append(p->circuit, &p->step, &axis, p->angles[0]);
}

static prism_status add_rotated_triple(stim_parser *p, const stim_target triple[3]) {
    const controlled_axis axis = {.num_controls = 3,
                                  .terms = {{triple[0].value, PRISM_PAULI_Z},
                                            {triple[1].value, PRISM_PAULI_Z},
                                            {triple[2].value, p->syntax.pauli}}};
    return rotation_append(p->circuit, &p->step, &axis, p->angles[0]);
}

/* ---- Qubits, pairs and triples ---- */

static prism_status read_qubits(stim_parser *p, unsigned allowed) {
    for (;;) {
        stim_target target;
        TRY(stim_read_target(p, allowed, &target));
        if (target.kind == TARGET_END) {
            return end_run(p);
        }
        /* Stim lets a heralded channel's targets be inverted, to no effect. */
        if (target.inverted != p->step.inverted && p->step.op != OP_NOISE) {
            TRY(switch_run(p, p->syntax.op, p->syntax.pauli, target.inverted));
        }
        TRY(p->syntax.op == OP_ROTATION ? add_rotated_qubit(p, target.value)
                                        : add_target(p, target.value));
    }
}

/* Reads a pair or a triple. At the end of the line, group[0] is TARGET_END. */
static inline prism_status read_group(stim_parser *p, unsigned allowed, int size,
                                      stim_target *group) {
    const char *noun = size == 2 ? "pair" : "triple";
    bool repeats = false;
    for (int i = 0; i < size; i++) {
        TRY(stim_read_target(p, allowed, &group[i]));
        if (group[i].kind == TARGET_END) {
            return i == 0
                       ? PRISM_OK
                       : STIM_MALFORMED(&p->in, group[0].text,
                                        "%s takes targets in %ss, and %s left over", p->syntax.name,
                                        noun, i == 1 ? "this one is" : "these two are");
        }
        for (int j = 0; j < i; j++) {
            repeats |= group[i].value == group[j].value && group[i].kind == group[j].kind;
        }
    }
    if (repeats) {
        const span text = {group[0].text, (uint32_t)(p->in.next - group[0].text)};
        return STIM_MALFORMED(&p->in, text.text, "the %s '%.*s' of %s has the same target twice",
                              noun, SPAN_ARGS(text), p->syntax.name);
    }
    return PRISM_OK;
}

static prism_status add_controlled_pauli(stim_parser *p, const stim_target pair[2]) {
    for (int i = 0; i < 2; i++) {
        if (pair[i].kind != TARGET_QUBIT && p->syntax.axes[i] != PRISM_PAULI_Z) {
            return STIM_MALFORMED(&p->in, pair[i].text,
                                  "%s cannot change a bit: rec and sweep must come %s in a pair",
                                  p->syntax.name, i == 0 ? "second" : "first");
        }
    }
    const int bit = pair[0].kind == TARGET_QUBIT;
    const int qubit = 1 - bit;
    if (pair[qubit].kind != TARGET_QUBIT) {
        return PRISM_OK; /* a CZ between two bits is a global phase */
    }
    TRY(switch_run(p, pair[bit].kind == TARGET_RECORD ? OP_FEEDBACK : OP_SWEEP,
                   p->syntax.axes[qubit], false));
    TRY(add_target(p, pair[bit].value));
    return add_target(p, pair[qubit].value);
}

static prism_status add_pair(stim_parser *p, const stim_target pair[2]) {
    if (pair[0].kind != TARGET_QUBIT || pair[1].kind != TARGET_QUBIT) {
        return add_controlled_pauli(p, pair);
    }
    if (p->syntax.op == OP_ROTATION) {
        return add_rotated_pair(p, pair);
    }
    if (p->step.op != p->syntax.op) {
        TRY(switch_run(p, p->syntax.op, PRISM_PAULI_I, false));
    }
    TRY(add_target(p, pair[0].value));
    return add_target(p, pair[1].value);
}

static prism_status add_measured_pair(stim_parser *p, const stim_target pair[2]) {
    const size_t first = p->circuit->terms.count;
    TRY(add_term(p, pair[0].value, p->syntax.pauli));
    TRY(add_term(p, pair[1].value, p->syntax.pauli));
    return push_terms(p, OP_RECORD_PRODUCT, first, pair[0].inverted != pair[1].inverted);
}

static prism_status read_pairs(stim_parser *p) {
    const bool measures = p->syntax.shape == SHAPE_MEASURED_PAIRS;
    const unsigned allowed = TARGET_QUBIT | (measures ? TARGET_INVERTED : 0) |
                             (p->syntax.axes[0] ? TARGET_RECORD | TARGET_SWEEP : 0);
    for (;;) {
        stim_target pair[2];
        TRY(read_group(p, allowed, 2, pair));
        if (pair[0].kind == TARGET_END) {
            return end_run(p);
        }
        TRY(measures ? add_measured_pair(p, pair) : add_pair(p, pair));
    }
}

static prism_status add_triple(stim_parser *p, const stim_target triple[3]) {
    for (int i = 0; i < 3; i++) {
        TRY(add_target(p, triple[i].value));
    }
    return PRISM_OK;
}

static prism_status read_triples(stim_parser *p) {
    for (;;) {
        stim_target triple[3];
        TRY(read_group(p, TARGET_QUBIT, 3, triple));
        if (triple[0].kind == TARGET_END) {
            return end_run(p);
        }
        TRY(p->syntax.op == OP_ROTATION ? add_rotated_triple(p, triple) : add_triple(p, triple));
    }
}

static prism_status read_padding(stim_parser *p) {
    for (;;) {
        stim_target target;
        TRY(stim_read_target(p, TARGET_QUBIT, &target));
        if (target.kind == TARGET_END) {
            return PRISM_OK;
        }
        if (target.value > 1) {
            return STIM_MALFORMED(&p->in, target.text, "MPAD takes only 0 and 1, not %u",
                                  target.value);
        }
        TRY(push_terms(p, OP_RECORD_PRODUCT, p->circuit->terms.count, target.value));
    }
}

/* ---- Products ---- */

enum { PRODUCT_TARGETS = TARGET_PAULI | TARGET_INVERTED | TARGET_COMBINER };

/* `*target` is the first factor, and becomes what follows the last. */
static prism_status read_factors(stim_parser *p, stim_target *target, bool *inverted) {
    for (;;) {
        if (target->kind != TARGET_PAULI) {
            return STIM_MALFORMED(&p->in, target->text, "a '*' in %s must stand between two Paulis",
                                  p->syntax.name);
        }
        *inverted ^= target->inverted;
        TRY(add_term(p, target->value, target->pauli));
        TRY(stim_read_target(p, PRODUCT_TARGETS, target));
        if (target->kind != TARGET_COMBINER) {
            return PRISM_OK;
        }
        TRY(stim_read_target(p, PRODUCT_TARGETS, target));
    }
}

static prism_status read_products(stim_parser *p) {
    stim_target target;
    TRY(stim_read_target(p, PRODUCT_TARGETS, &target));
    while (target.kind != TARGET_END) {
        const char *text = target.text;
        const size_t first = p->circuit->terms.count;
        bool inverted = p->syntax.inverted;
        uint32_t phase = 0;
        TRY(read_factors(p, &target, &inverted));
        TRY(merge_terms(p, first, &phase));
        if (phase & 1) {
            return STIM_MALFORMED(&p->in, text,
                                  "this product of %s is not Hermitian: it has a factor i",
                                  p->syntax.name);
        }
        inverted ^= (phase & 2) != 0;
        if (p->syntax.op == OP_ROTATION) {
            TRY(rotation_push(p->circuit, &p->step, first,
                              inverted ? -p->angles[0] : p->angles[0]));
        } else if (p->circuit->terms.count > first || p->syntax.op != OP_PRODUCT_PHASE) {
            TRY(push_terms(p, p->syntax.op, first, inverted));
        }
    }
    return PRISM_OK;
}

/* Reads all of a line's lookbacks as targets, and its Paulis as one product without a phase. */
static prism_status read_whole_line(stim_parser *p, unsigned allowed) {
    const size_t first = p->circuit->terms.count;
    stim_target target;
    do {
        TRY(stim_read_target(p, allowed, &target));
        if (target.kind == TARGET_RECORD) {
            TRY(add_target(p, target.value));
        } else if (target.kind == TARGET_PAULI) {
            TRY(add_term(p, target.value, target.pauli));
        }
    } while (target.kind != TARGET_END);
    uint32_t phase = 0;
    return p->circuit->terms.count > first ? merge_terms(p, first, &phase) : PRISM_OK;
}

prism_status stim_read_targets(stim_parser *p) {
    const size_t first_term = p->circuit->terms.count;
    switch (p->syntax.shape) {
    case SHAPE_QUBITS:
        return read_qubits(p, TARGET_QUBIT);
    case SHAPE_INVERTIBLE_QUBITS:
        return read_qubits(p, TARGET_QUBIT | TARGET_INVERTED);
    case SHAPE_PAIRS:
    case SHAPE_MEASURED_PAIRS:
        return read_pairs(p);
    case SHAPE_TRIPLES:
        return read_triples(p);
    case SHAPE_PADDING:
        return read_padding(p);
    case SHAPE_PRODUCTS:
        return read_products(p);
    case SHAPE_ERROR:
        TRY(read_whole_line(p, PRODUCT_TARGETS));
        return push_terms(p, p->syntax.op, first_term, false);
    case SHAPE_DETECTOR:
        TRY(read_whole_line(p, TARGET_RECORD));
        return push_targets(p);
    case SHAPE_OBSERVABLE:
        TRY(read_whole_line(p, TARGET_RECORD | TARGET_PAULI | TARGET_INVERTED));
        TRY(end_run(p));
        return p->circuit->terms.count > first_term
                   ? push_terms(p, OP_OBSERVABLE_PAULI, first_term, false)
                   : PRISM_OK;
    default:
        return read_whole_line(p, 0);
    }
}
