/* The angles of a rotation: in parentheses, or in a tag. Tsim writes its rotations as tags on
 * Clifford gates, so that Stim can still read the file. */
#include "circuit/stim/parser.h"

#include <math.h>

/* ---- In parentheses ---- */

prism_status stim_check_angle(stim_parser *p) {
    stim_text *in = &p->in;
    stim_skip_blanks(in);
    if (stim_peek(in) == ',' || stim_peek(in) == ')') {
        return STIM_UNEXPECTED(in, "an angle in half-turns");
    }
    for (const char *at = in->next; in->end - at >= 2 && *at != '#' && !is_line_end(*at); at++) {
        const span pair = {at, 2};
        if (spans_equal_in_any_case(pair, span_of("pi")) || span_is(pair, "\xcf\x80")) {
            return STIM_MALFORMED(in, at,
                                  "the angles of %s are in half-turns, so they take no 'pi': "
                                  "write 0.25 for pi/4 radians",
                                  p->syntax.name);
        }
    }
    return PRISM_OK;
}

/* ---- In a tag ---- */

static void skip_bytes(span *text, uint32_t count) {
    *text = (span){text->text + count, text->length - count};
}

static bool is_in_name(char c) {
    return is_letter(c) || is_digit(c);
}

/* Takes the characters that `belongs` accepts, and the space before them. */
static span take_while(span *text, bool (*belongs)(char)) {
    while (text->length > 0 && is_space(*text->text)) {
        skip_bytes(text, 1);
    }
    span taken = {text->text, 0};
    while (taken.length < text->length && belongs(taken.text[taken.length])) {
        taken.length++;
    }
    skip_bytes(text, taken.length);
    return taken;
}

static bool take_character(span *text, char c) {
    (void)take_while(text, is_space);
    const bool found = text->length > 0 && *text->text == c;
    skip_bytes(text, found);
    return found;
}

/* Takes "theta=0.3*pi", or if angles have no names "0.3", which is then the one at `*place`. Gives
 * NaN for anything else. */
static prism_status take_angle(stim_parser *p, span *text, bool named, int *place, double *angle) {
    static const char *const names[STIM_MAX_ANGLES] = {"theta", "phi", "lambda"};
    *angle = NAN;
    if (named) {
        const span name = take_while(text, is_in_name);
        *place = 0;
        while (*place < STIM_MAX_ANGLES && !spans_equal_in_any_case(name, span_of(names[*place]))) {
            ++*place;
        }
        if (*place >= p->syntax.arguments || !take_character(text, '=')) {
            return PRISM_OK;
        }
    }
    const span number = take_while(text, stim_is_in_number);
    const bool has_its_unit =
        !named || (take_character(text, '*') &&
                   spans_equal_in_any_case(take_while(text, is_in_name), span_of("pi")));
    return number.length > 0 && has_its_unit ? number_read(&p->in.numbers, number, angle)
                                             : PRISM_OK;
}

static prism_status refuse_tag(const stim_parser *p, span tag) {
    return STIM_MALFORMED(
        &p->in, tag.text, "the tag of %s needs its angles as in (%s), but is '%.*s'",
        p->syntax.name,
        p->syntax.arguments == 1 ? "theta=0.3*pi" : "theta=0.3*pi, phi=0.1*pi, lambda=-1*pi",
        SPAN_ARGS(tag));
}

/* `text` is what follows the tag's '('. */
static prism_status read_tag_angles(stim_parser *p, span tag, span text) {
    span ahead = text;
    const bool named = take_while(&ahead, is_letter).length > 0;
    unsigned places_seen = 0;
    for (int i = 0; i < p->syntax.arguments; i++) {
        int place = i;
        double angle = 0;
        TRY(take_angle(p, &text, named, &place, &angle));
        if (!isfinite(angle) || places_seen >> place & 1 ||
            !take_character(&text, i + 1 < p->syntax.arguments ? ',' : ')')) {
            return refuse_tag(p, tag);
        }
        places_seen |= 1U << place;
        p->angles[place] = angle;
    }
    (void)take_while(&text, is_space);
    if (text.length > 0) {
        return refuse_tag(p, tag);
    }
    p->syntax.arguments = 0;
    return PRISM_OK;
}

/* The name of a gate that may stand for another, whichever of its aliases was typed; or NULL. */
static const char *carrier_name(const stim_syntax *syntax) {
    if (syntax->op == OP_PRODUCT_PHASE) {
        return syntax->name;
    }
    if (syntax->op != OP_GATE || syntax->ignored) {
        return NULL;
    }
    switch (syntax->variant) {
    case GATE_S:
        return "S";
    case GATE_SDG:
        return "S_DAG";
    case GATE_ID:
    case GATE_II:
        return syntax->name;
    default:
        return NULL;
    }
}

/* A rotation is known by its name and '(' alone, so that a mistake in its angles cannot make it the
 * plain gate. */
prism_status stim_interpret_tag(stim_parser *p, span tag) {
    const char *carrier = carrier_name(&p->syntax);
    if (!carrier) {
        return PRISM_OK;
    }
    if (span_is(tag, "T") || span_starts_with(tag, "T:")) {
        (void)stim_find_tagged_syntax(p, carrier, span_of("T"));
        return PRISM_OK;
    }
    span rest = tag;
    const span name = take_while(&rest, is_in_name);
    if (!take_character(&rest, '(') || !stim_takes_angles(p, name)) {
        return PRISM_OK;
    }
    if (!stim_find_tagged_syntax(p, carrier, name)) {
        return STIM_MALFORMED(&p->in, tag.text,
                              "%s cannot stand for the gate '%.*s': write that without a tag",
                              carrier, SPAN_ARGS(name));
    }
    return read_tag_angles(p, tag, rest);
}
