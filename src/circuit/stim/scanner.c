/* The parts of a line: its tag, its arguments and each of its targets. */
#include "circuit/stim/parser.h"

#include <inttypes.h>
#include <math.h>

/* Probabilities that were rounded one by one may add up to a little more than 1. Stim's value. */
static const double largest_total_probability = 1.0000001;

prism_status stim_read_tag(stim_parser *p) {
    span tag;
    TRY(stim_scan_tag(&p->in, &tag));
    return tag.text ? stim_interpret_tag(p, tag) : PRISM_OK;
}

/* ---- Arguments ---- */

static bool takes_probabilities(const stim_syntax *syntax) {
    return syntax->arguments != ARGUMENTS_COORDINATES && syntax->arguments != ARGUMENTS_INDEX &&
           syntax->op != OP_ROTATION;
}

static prism_status check_argument_count(const stim_parser *p, uint32_t count) {
    const int rule = p->syntax.arguments;
    if (rule == ARGUMENTS_COORDINATES || rule == ARGUMENTS_ANY_PROBABILITIES) {
        return PRISM_OK;
    }
    const uint32_t most = rule < 0 ? 1 : (uint32_t)rule;
    const bool optional = rule == ARGUMENTS_OPTIONAL_PROBABILITY;
    if (count == most || (count == 0 && optional)) {
        return PRISM_OK;
    }
    return STIM_MALFORMED(&p->in, p->word.text,
                          "%s takes %s%u argument%s in parentheses right after its name, not %u",
                          p->syntax.name, optional ? "at most " : "", most, most == 1 ? "" : "s",
                          count);
}

static prism_status use_observable(stim_parser *p, double index) {
    if (index < 0 || index != floor(index)) {
        return STIM_MALFORMED(&p->in, p->word.text,
                              "%s takes a whole number from 0 up as its index", p->syntax.name);
    }
    if (index >= STIM_INDEX_LIMIT) {
        return STIM_UNSUPPORTED(&p->in, p->word.text,
                                "the observable's index is past the limit of %d",
                                STIM_INDEX_LIMIT - 1);
    }
    p->step.observable = (uint32_t)index;
    if (p->step.observable >= p->circuit->num_observables) {
        p->circuit->num_observables = p->step.observable + 1;
    }
    return PRISM_OK;
}

prism_status stim_read_arguments(stim_parser *p) {
    const bool keeps = takes_probabilities(&p->syntax) && !p->syntax.ignored;
    const bool bounded = takes_probabilities(&p->syntax) && p->syntax.arguments != 0;
    uint32_t count = 0;
    double total = 0;
    p->step.first_argument = (uint32_t)p->circuit->arguments.count;
    if (stim_accept(&p->in, '(')) {
        do {
            double value = 0;
            const bool is_angle = p->syntax.op == OP_ROTATION && (int)count < p->syntax.arguments;
            if (is_angle) {
                TRY(stim_check_angle(p));
            }
            TRY(stim_read_number(&p->in, p->syntax.name, bounded, &value));
            if (is_angle) {
                p->angles[count] = value;
            }
            total += value;
            /* A measurement that never flips is no site of noise. */
            if (keeps && (int)count < abs(p->syntax.arguments) &&
                (value > 0 || p->syntax.arguments != ARGUMENTS_OPTIONAL_PROBABILITY)) {
                TRY(ARRAY_PUSH(&p->circuit->arguments, value));
                p->step.num_arguments++;
            }
            count++;
        } while (stim_accept(&p->in, ','));
        if (!stim_accept(&p->in, ')')) {
            return STIM_UNEXPECTED(&p->in, "',' or ')'");
        }
    }
    TRY(check_argument_count(p, count));
    if (takes_probabilities(&p->syntax) && total > largest_total_probability) {
        return STIM_MALFORMED(&p->in, p->word.text, "the probabilities of %s add up to more than 1",
                              p->syntax.name);
    }
    return p->syntax.arguments == ARGUMENTS_INDEX ? use_observable(p, total) : PRISM_OK;
}

/* ---- Targets ---- */

static bool accept_text(stim_parser *p, const char *text) {
    const bool found =
        span_starts_with((span){p->in.next, (uint32_t)(p->in.end - p->in.next)}, text);
    p->in.next += found ? span_of(text).length : 0;
    return found;
}

static prism_status read_index(stim_parser *p, const char *what, uint32_t *index) {
    uint64_t value = 0;
    TRY(stim_read_integer(&p->in, what, STIM_INDEX_LIMIT, &value));
    *index = (uint32_t)value;
    return PRISM_OK;
}

static void raise_to(uint32_t *highest, uint32_t value) {
    *highest = value > *highest ? value : *highest;
}

static prism_status check_lookback(const stim_parser *p, const stim_target *target) {
    if (target->value == 0) {
        return STIM_MALFORMED(&p->in, target->text,
                              "the latest measurement is rec[-1], not rec[-0]");
    }
    const uint64_t records = p->earlier_records + p->circuit->totals.measurements;
    if (target->value > records) {
        return STIM_MALFORMED(&p->in, target->text,
                              "rec[-%u] reaches before the first measurement: the record's length "
                              "is %" PRIu64 " here",
                              target->value, records);
    }
    return PRISM_OK;
}

static prism_status read_bit(stim_parser *p, stim_target *target) {
    if (accept_text(p, "rec[-")) {
        target->kind = TARGET_RECORD;
        TRY(read_index(p, "a lookback", &target->value));
        raise_to(&p->circuit->max_lookback, target->value);
    } else if (accept_text(p, "sweep[")) {
        target->kind = TARGET_SWEEP;
        TRY(read_index(p, "a sweep bit's index", &target->value));
        raise_to(&p->circuit->num_sweep_bits, target->value + 1);
    } else {
        return STIM_UNEXPECTED(&p->in, "a target such as 5, !5, X5, rec[-1] or sweep[0]");
    }
    return stim_accept(&p->in, ']') ? PRISM_OK : STIM_UNEXPECTED(&p->in, "']'");
}

static prism_pauli pauli_of_letter(char c) {
    switch (upper_case(c)) {
    case 'X':
        return PRISM_PAULI_X;
    case 'Y':
        return PRISM_PAULI_Y;
    case 'Z':
        return PRISM_PAULI_Z;
    default:
        return PRISM_PAULI_I;
    }
}

static prism_status read_any_target(stim_parser *p, stim_target *target) {
    if (stim_accept(&p->in, '*')) {
        target->kind = TARGET_COMBINER;
        return PRISM_OK;
    }
    target->inverted = stim_accept(&p->in, '!');
    target->pauli = (uint8_t)pauli_of_letter(stim_peek(&p->in));
    if (!target->inverted && !target->pauli && !is_digit(stim_peek(&p->in))) {
        return read_bit(p, target);
    }
    p->in.next += target->pauli != PRISM_PAULI_I;
    target->kind = target->pauli ? TARGET_PAULI : TARGET_QUBIT;
    return read_index(p, "a qubit's index", &target->value);
}

static const char *describe_targets(unsigned allowed) {
    if (allowed & TARGET_QUBIT) {
        if (allowed & TARGET_RECORD) {
            return "qubits, rec[-k] and sweep[k]";
        }
        return allowed & TARGET_INVERTED ? "qubits, such as 5 or !5" : "plain numbers, such as 1";
    }
    if (allowed & TARGET_RECORD) {
        return allowed & TARGET_PAULI ? "rec[-k] and Paulis such as X5" : "only rec[-k]";
    }
    return allowed ? "Paulis, such as X5" : "no targets";
}

static prism_status read_checked_target(stim_parser *p, unsigned allowed, stim_target *target) {
    const char *previous_end = p->in.next;
    const bool at_end = stim_at_line_end(&p->in);
    *target = (stim_target){.text = p->in.next};
    if (at_end) {
        return PRISM_OK;
    }
    if (p->in.next == previous_end && *p->in.next != '*' && p->in.next[-1] != '*') {
        return STIM_UNEXPECTED(&p->in, "a space or the end of the line");
    }
    TRY(read_any_target(p, target));
    if (!(allowed & target->kind) || (target->inverted && !(allowed & TARGET_INVERTED))) {
        const span text = {target->text, (uint32_t)(p->in.next - target->text)};
        return STIM_MALFORMED(&p->in, text.text, "%s takes %s, but found '%.*s'", p->syntax.name,
                              describe_targets(allowed), SPAN_ARGS(text));
    }
    return target->kind == TARGET_RECORD ? check_lookback(p, target) : PRISM_OK;
}

/* Nearly every target of a large circuit is a space and a qubit. */
static bool accept_plain_qubit(stim_parser *p, stim_target *target) {
    const char *start = p->in.next;
    if (p->in.end - start < 2 || start[0] != ' ' || !is_digit(start[1])) {
        return false;
    }
    p->in.next++;
    const uint64_t qubit = stim_scan_digits(&p->in);
    if (qubit >= STIM_INDEX_LIMIT) {
        p->in.next = start;
        return false;
    }
    *target = (stim_target){.text = start + 1, .value = (uint32_t)qubit, .kind = TARGET_QUBIT};
    return true;
}

prism_status stim_read_target(stim_parser *p, unsigned allowed, stim_target *target) {
    if (!(allowed & TARGET_QUBIT) || !accept_plain_qubit(p, target)) {
        TRY(read_checked_target(p, allowed, target));
    }
    if (target->kind & (TARGET_QUBIT | TARGET_PAULI) && p->syntax.shape != SHAPE_PADDING) {
        raise_to(&p->circuit->num_qubits, target->value + 1);
    }
    return PRISM_OK;
}
