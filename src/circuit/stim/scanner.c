/* The parts of a line: its tag, its arguments and each of its targets. */
#include "circuit/stim/parser.h"

#include <inttypes.h>
#include <math.h>

/* Probabilities that were rounded one by one may add up to a little more than 1. Stim's value. */
static const double largest_total_probability = 1.0000001;

static bool is_visible(char c) {
    return c > ' ' && c < 0x7f;
}

/* For messages: from `text` to the next space. */
static span word_at(const stim_parser *p, const char *text) {
    const char *end = text;
    while (end < p->end && is_visible(*end)) {
        end++;
    }
    return (span){text, (uint32_t)(end - text)};
}

void stim_explain(const stim_parser *p, const char *wanted) {
    const char c = stim_peek(p);
    const span found = word_at(p, p->next);
    if (c == 0 || is_line_end(c)) {
        error_set("expected %s, but the line ends", wanted);
    } else if (c == ' ' || c == '\t') {
        error_set("expected %s, but found a space", wanted);
    } else if (found.length == 0) {
        source_explain_byte(c);
    } else if (span_starts_with(found, "//")) {
        error_set("a comment in a Stim circuit starts with #");
    } else {
        error_set("expected %s, but found '%.*s'", wanted, SPAN_ARGS(found));
    }
    source_locate_error(p->name, stim_position(p, p->next));
}

/* ---- Numbers ---- */

/* Stops growing at UINT64_MAX. */
static inline uint64_t scan_digits(stim_parser *p) {
    uint64_t value = 0;
    const char *at = p->next;
    for (; at < p->end && is_digit(*at); at++) {
        value = value < UINT64_MAX / 10 ? 10 * value + (uint64_t)(*at - '0') : UINT64_MAX;
    }
    p->next = at;
    return value;
}

prism_status stim_read_integer(stim_parser *p, const char *what, uint64_t limit, uint64_t *value) {
    const char *start = p->next;
    if (!is_digit(stim_peek(p))) {
        return STIM_UNEXPECTED(p, what);
    }
    *value = scan_digits(p);
    if (*value >= limit) {
        const span digits = {start, (uint32_t)(p->next - start)};
        return STIM_UNSUPPORTED(p, start, "%.*s is past the limit of %" PRIu64 " for %s",
                                SPAN_ARGS(digits), limit - 1, what);
    }
    return PRISM_OK;
}

/* ---- Tags ---- */

prism_status stim_read_tag(stim_parser *p) {
    if (!stim_accept(p, '[')) {
        return PRISM_OK;
    }
    const char *start = p->next;
    for (char c = stim_peek(p); c != ']'; c = stim_peek(p)) {
        if (c == 0 || is_line_end(c)) {
            return STIM_UNEXPECTED(p, "']' to close the tag");
        }
        p->next++;
        if (c == '\\' && !stim_accept(p, 'n') && !stim_accept(p, 'r') && !stim_accept(p, 'B') &&
            !stim_accept(p, 'C')) {
            return STIM_MALFORMED(p, p->next - 1, "a tag's only escapes are \\n, \\r, \\B and \\C");
        }
    }
    const span tag = {start, (uint32_t)(p->next++ - start)};
    return stim_refuse_gate_tag(p, tag);
}

/* ---- Arguments ---- */

static bool takes_probabilities(const stim_syntax *syntax) {
    return syntax->arguments != ARGUMENTS_COORDINATES && syntax->arguments != ARGUMENTS_INDEX;
}

static bool is_in_number(char c) {
    return is_digit(c) || c == '.' || c == 'e' || c == 'E' || c == '+' || c == '-';
}

/* As in Stim, an argument that is left empty is 0. */
static prism_status read_argument(stim_parser *p, double *value) {
    stim_skip_blanks(p);
    span text = {p->next, 0};
    bool is_decimal = true;
    for (char c = stim_peek(p); is_visible(c) && c != ',' && c != ')'; c = stim_peek(p)) {
        is_decimal = is_decimal && is_in_number(c);
        p->next++;
        text.length++;
    }
    stim_skip_blanks(p);
    *value = is_decimal ? 0 : NAN;
    if (is_decimal && text.length > 0) {
        TRY(number_read(&p->numbers, text, value));
    }
    if (!isfinite(*value)) {
        return STIM_MALFORMED(p, text.text, "%s takes finite decimal numbers, not '%.*s'",
                              p->syntax.name, SPAN_ARGS(text));
    }
    if (takes_probabilities(&p->syntax) && p->syntax.arguments != 0 && (*value < 0 || *value > 1)) {
        return STIM_MALFORMED(p, text.text, "%s takes probabilities from 0 to 1, not %.*s",
                              p->syntax.name, SPAN_ARGS(text));
    }
    return PRISM_OK;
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
    return STIM_MALFORMED(
        p, p->word.text, "%s takes %s%u argument%s in parentheses right after its name, not %u",
        p->syntax.name, optional ? "at most " : "", most, most == 1 ? "" : "s", count);
}

static prism_status use_observable(stim_parser *p, double index) {
    if (index < 0 || index != floor(index)) {
        return STIM_MALFORMED(p, p->word.text, "%s takes a whole number from 0 up as its index",
                              p->syntax.name);
    }
    if (index >= STIM_INDEX_LIMIT) {
        return STIM_UNSUPPORTED(p, p->word.text, "the observable's index is past the limit of %d",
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
    uint32_t count = 0;
    double total = 0;
    p->step.first_argument = (uint32_t)p->circuit->arguments.count;
    if (stim_accept(p, '(')) {
        do {
            double value = 0;
            TRY(read_argument(p, &value));
            total += value;
            /* A measurement that never flips is no site of noise. */
            if (keeps && (int)count < abs(p->syntax.arguments) &&
                (value > 0 || p->syntax.arguments != ARGUMENTS_OPTIONAL_PROBABILITY)) {
                TRY(ARRAY_PUSH(&p->circuit->arguments, value));
                p->step.num_arguments++;
            }
            count++;
        } while (stim_accept(p, ','));
        if (!stim_accept(p, ')')) {
            return STIM_UNEXPECTED(p, "',' or ')'");
        }
    }
    TRY(check_argument_count(p, count));
    if (takes_probabilities(&p->syntax) && total > largest_total_probability) {
        return STIM_MALFORMED(p, p->word.text, "the probabilities of %s add up to more than 1",
                              p->syntax.name);
    }
    return p->syntax.arguments == ARGUMENTS_INDEX ? use_observable(p, total) : PRISM_OK;
}

/* ---- Targets ---- */

static bool accept_text(stim_parser *p, const char *text) {
    const bool found = span_starts_with((span){p->next, (uint32_t)(p->end - p->next)}, text);
    p->next += found ? span_of(text).length : 0;
    return found;
}

static prism_status read_index(stim_parser *p, const char *what, uint32_t *index) {
    uint64_t value = 0;
    TRY(stim_read_integer(p, what, STIM_INDEX_LIMIT, &value));
    *index = (uint32_t)value;
    return PRISM_OK;
}

static void raise_to(uint32_t *highest, uint32_t value) {
    *highest = value > *highest ? value : *highest;
}

static prism_status check_lookback(const stim_parser *p, const stim_target *target) {
    if (target->value == 0) {
        return STIM_MALFORMED(p, target->text, "the latest measurement is rec[-1], not rec[-0]");
    }
    const uint64_t records = p->earlier_records + p->circuit->totals.measurements;
    if (target->value > records) {
        return STIM_MALFORMED(p, target->text,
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
        return STIM_UNEXPECTED(p, "a target such as 5, !5, X5, rec[-1] or sweep[0]");
    }
    return stim_accept(p, ']') ? PRISM_OK : STIM_UNEXPECTED(p, "']'");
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
    if (stim_accept(p, '*')) {
        target->kind = TARGET_COMBINER;
        return PRISM_OK;
    }
    target->inverted = stim_accept(p, '!');
    target->pauli = (uint8_t)pauli_of_letter(stim_peek(p));
    if (!target->inverted && !target->pauli && !is_digit(stim_peek(p))) {
        return read_bit(p, target);
    }
    p->next += target->pauli != PRISM_PAULI_I;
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
    const char *previous_end = p->next;
    stim_skip_blanks(p);
    *target = (stim_target){.text = p->next};
    const char c = stim_peek(p);
    if (c == 0 || c == '#' || is_line_end(c)) {
        return PRISM_OK;
    }
    if (p->next == previous_end && c != '*' && p->next[-1] != '*') {
        return STIM_UNEXPECTED(p, "a space or the end of the line");
    }
    TRY(read_any_target(p, target));
    if (!(allowed & target->kind) || (target->inverted && !(allowed & TARGET_INVERTED))) {
        const span text = {target->text, (uint32_t)(p->next - target->text)};
        return STIM_MALFORMED(p, text.text, "%s takes %s, but found '%.*s'", p->syntax.name,
                              describe_targets(allowed), SPAN_ARGS(text));
    }
    return target->kind == TARGET_RECORD ? check_lookback(p, target) : PRISM_OK;
}

/* Nearly every target of a large circuit is a space and a qubit. */
static bool accept_plain_qubit(stim_parser *p, stim_target *target) {
    const char *start = p->next;
    if (p->end - start < 2 || start[0] != ' ' || !is_digit(start[1])) {
        return false;
    }
    p->next++;
    const uint64_t qubit = scan_digits(p);
    if (qubit >= STIM_INDEX_LIMIT) {
        p->next = start;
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
