/* Stim's .dem format. The limit on the text keeps all indices into the pools within 32 bits. */
#include "circuit/error_model.h"
#include "circuit/stim/text.h"

/* These leave room to add a detector's index to any shift, below MODEL_OBSERVABLE. */
static const uint64_t detector_limit = UINT64_C(1) << 60;
static const uint64_t largest_size = UINT64_C(1) << 62;

enum { OBSERVABLE_LIMIT = CIRCUIT_MAX_QUBITS };

typedef struct open_loop {
    position at;
    uint32_t index;
    size_t first_target;
    uint64_t detectors; /* one more than the highest that it has named */
} open_loop;

typedef struct model_parser {
    stim_text in;
    prism_error_model *model;
    model_totals totals; /* up to here, in the first repetition of each open loop */
    open_loop open[CIRCUIT_MAX_REPEAT_DEPTH + 1];
    size_t depth;
    span word;       /* the current instruction's name, as typed */
    double argument; /* and its last argument */
} model_parser;

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static model_loop *current_loop(const model_parser *p) {
    return &p->model->loops.items[p->open[p->depth].index];
}

static void note_flips(model_loop *loop, uint64_t lowest, uint64_t reach) {
    loop->lowest = loop->reach == 0 || lowest < loop->lowest ? lowest : loop->lowest;
    loop->reach = larger(loop->reach, reach);
}

static prism_status add_totals(model_parser *p, position at, model_totals more, uint64_t times) {
    uint64_t size = 0;
    if (__builtin_mul_overflow(more.size, times, &size) || size > largest_size - p->totals.size) {
        return UNSUPPORTED(
            &p->in, at, "the model's errors, targets and shifts pass the limit of 2^62 together");
    }
    p->totals.size += size;
    p->totals.errors += more.errors * times;
    p->totals.shift += more.shift * times;
    return PRISM_OK;
}

/* ---- Targets ---- */

static prism_status expect_space(stim_text *in) {
    const char c = stim_peek(in);
    if (c != ' ' && c != '\t') {
        return STIM_UNEXPECTED(in, "a space");
    }
    stim_skip_blanks(in);
    return PRISM_OK;
}

static prism_status expect_line_end(stim_text *in) {
    return stim_at_line_end(in) ? PRISM_OK
                                : STIM_UNEXPECTED(in, "the end of the line after the one target");
}

static bool accept_letter(stim_text *in, char capital) {
    const bool found = upper_case(stim_peek(in)) == capital;
    in->next += found;
    return found;
}

/* Each of these two starts after the target's letter. */
static prism_status read_detector(model_parser *p, uint64_t *target) {
    TRY(stim_read_integer(&p->in, "a detector's index", detector_limit, target));
    *target += p->totals.shift;
    p->open[p->depth].detectors = larger(p->open[p->depth].detectors, *target + 1);
    return PRISM_OK;
}

static prism_status read_observable(model_parser *p, uint64_t *target) {
    TRY(stim_read_integer(&p->in, "an observable's index", OBSERVABLE_LIMIT, target));
    p->model->num_observables = larger(p->model->num_observables, *target + 1);
    *target += MODEL_OBSERVABLE;
    return PRISM_OK;
}

static prism_status read_flipped_target(model_parser *p) {
    uint64_t target = 0;
    if (accept_letter(&p->in, 'D')) {
        TRY(read_detector(p, &target));
    } else if (accept_letter(&p->in, 'L')) {
        TRY(read_observable(p, &target));
    } else {
        return STIM_UNEXPECTED(&p->in, "a target such as D5 or L0");
    }
    return ARRAY_PUSH(&p->model->targets, target);
}

static prism_status read_error_targets(model_parser *p) {
    stim_text *in = &p->in;
    bool after_target = false;
    for (const char *previous_end = in->next; !stim_at_line_end(in); previous_end = in->next) {
        if (in->next == previous_end) {
            return STIM_UNEXPECTED(in, "a space or the end of the line");
        }
        const char *start = in->next;
        if (!stim_accept(in, '^')) {
            TRY(read_flipped_target(p));
            after_target = true;
        } else if (!after_target || stim_at_line_end(in)) {
            return STIM_MALFORMED(in, start, "'^' must stand between two targets");
        } else {
            in->next = start + 1;
            after_target = false;
        }
    }
    return PRISM_OK;
}

static int compare_targets(const void *a, const void *b) {
    const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

/* Sorts the targets and cancels them in pairs. Returns how many are left. */
static uint32_t cancel_pairs(uint64_t *targets, size_t count) {
    size_t ascending = 1;
    while (ascending < count && targets[ascending - 1] <= targets[ascending]) {
        ascending++;
    }
    if (ascending < count) {
        qsort(targets, count, sizeof *targets, compare_targets);
    }
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && targets[kept - 1] == targets[i]) {
            kept--;
        } else {
            targets[kept++] = targets[i];
        }
    }
    return kept;
}

/* ---- Instructions, each from after its arguments ---- */

static prism_status read_error(model_parser *p) {
    prism_error_model *model = p->model;
    model_error error = {.probability = p->argument,
                         .number = p->totals.errors,
                         .first_target = (uint32_t)model->targets.count,
                         .loop = p->open[p->depth].index};
    TRY(read_error_targets(p));
    if (model->targets.count > error.first_target) {
        uint64_t *targets = model->targets.items + error.first_target;
        error.num_targets = cancel_pairs(targets, model->targets.count - error.first_target);
        model->targets.count = (size_t)error.first_target + error.num_targets;
        for (uint32_t i = 0; i < error.num_targets && targets[i] < MODEL_OBSERVABLE; i++) {
            note_flips(current_loop(p), targets[i], targets[i] + 1);
        }
    }
    TRY(ARRAY_PUSH(&model->errors, error));
    const model_totals one = {.errors = 1, .size = 1 + (uint64_t)error.num_targets};
    return add_totals(p, stim_position(&p->in, p->word.text), one, 1);
}

static prism_status declare_detector(model_parser *p) {
    TRY(expect_space(&p->in));
    if (!accept_letter(&p->in, 'D')) {
        return STIM_UNEXPECTED(&p->in, "a detector such as D5");
    }
    uint64_t target = 0;
    TRY(read_detector(p, &target));
    return expect_line_end(&p->in);
}

static prism_status declare_observable(model_parser *p) {
    TRY(expect_space(&p->in));
    if (!accept_letter(&p->in, 'L')) {
        return STIM_UNEXPECTED(&p->in, "an observable such as L0");
    }
    uint64_t target = 0;
    TRY(read_observable(p, &target));
    return expect_line_end(&p->in);
}

static prism_status shift_detectors(model_parser *p) {
    TRY(expect_space(&p->in));
    uint64_t shift = 0;
    TRY(stim_read_integer(&p->in, "a number of detectors", detector_limit, &shift));
    TRY(expect_line_end(&p->in));
    const model_totals more = {.shift = shift, .size = shift};
    return add_totals(p, stim_position(&p->in, p->word.text), more, 1);
}

static prism_status open_repeat(model_parser *p) {
    prism_error_model *model = p->model;
    model_loop loop = {.before = p->totals,
                       .first_error = (uint32_t)model->errors.count,
                       .parent = p->open[p->depth].index};
    TRY(stim_read_block_header(&p->in, p->word, p->depth, &loop.repetitions));
    p->open[++p->depth] = (open_loop){.at = stim_position(&p->in, p->word.text),
                                      .index = (uint32_t)model->loops.count,
                                      .first_target = model->targets.count};
    return ARRAY_PUSH(&model->loops, loop);
}

static model_loop *end_body(model_parser *p) {
    model_loop *loop = current_loop(p);
    loop->stride =
        (model_totals){p->totals.errors - loop->before.errors, p->totals.shift - loop->before.shift,
                       p->totals.size - loop->before.size};
    loop->end_error = (uint32_t)p->model->errors.count;
    loop->end_loop = (uint32_t)p->model->loops.count;
    return loop;
}

static prism_status close_repeat(model_parser *p) {
    if (p->depth == 0) {
        return STIM_MALFORMED(&p->in, p->in.next, "this '}' closes no repeat block");
    }
    p->in.next++;
    const model_loop loop = *end_body(p);
    const open_loop closed = p->open[p->depth--];
    if (loop.repetitions == 0 || loop.stride.size == 0) {
        p->totals = loop.before;
        p->model->errors.count = loop.first_error;
        p->model->targets.count = closed.first_target;
        p->model->loops.count = closed.index;
    }
    if (loop.repetitions == 0) {
        return PRISM_OK;
    }
    TRY(add_totals(p, closed.at, loop.stride, loop.repetitions - 1));
    const uint64_t last_shift = (loop.repetitions - 1) * loop.stride.shift;
    if (loop.reach > 0) {
        note_flips(current_loop(p), loop.lowest, loop.reach + last_shift);
    }
    if (closed.detectors > 0) {
        open_loop *outer = &p->open[p->depth];
        outer->detectors = larger(outer->detectors, closed.detectors + last_shift);
    }
    return PRISM_OK;
}

/* ---- Lines ---- */

typedef enum argument_rule { NO_ARGUMENTS, ONE_PROBABILITY, COORDINATES } argument_rule;

typedef struct model_syntax {
    const char *name;
    argument_rule arguments;
    prism_status (*read)(model_parser *p);
} model_syntax;

static const model_syntax instructions[] = {
    {"error", ONE_PROBABILITY, read_error},
    {"detector", COORDINATES, declare_detector},
    {"logical_observable", NO_ARGUMENTS, declare_observable},
    {"shift_detectors", COORDINATES, shift_detectors},
    {"repeat", NO_ARGUMENTS, open_repeat},
};

static prism_status read_arguments(model_parser *p, const model_syntax *syntax) {
    const bool takes_probability = syntax->arguments == ONE_PROBABILITY;
    uint32_t count = 0;
    if (stim_accept(&p->in, '(')) {
        do {
            TRY(stim_read_number(&p->in, syntax->name, takes_probability, &p->argument));
            count++;
        } while (stim_accept(&p->in, ','));
        if (!stim_accept(&p->in, ')')) {
            return STIM_UNEXPECTED(&p->in, "',' or ')'");
        }
    }
    if (syntax->arguments != COORDINATES && count != takes_probability) {
        return STIM_MALFORMED(
            &p->in, p->word.text, "%s takes %s, not %u", syntax->name,
            takes_probability ? "1 probability in parentheses right after its name" : "0 arguments",
            count);
    }
    return PRISM_OK;
}

static prism_status read_instruction(model_parser *p) {
    TRY(stim_read_name(&p->in, &p->word));
    for (size_t i = 0; i < ARRAY_LENGTH(instructions); i++) {
        if (spans_equal_in_any_case(p->word, span_of(instructions[i].name))) {
            span tag;
            TRY(stim_scan_tag(&p->in, &tag));
            TRY(read_arguments(p, &instructions[i]));
            return instructions[i].read(p);
        }
    }
    return STIM_MALFORMED(&p->in, p->word.text,
                          "'%.*s' is no instruction of an error model, which has error, detector, "
                          "logical_observable, shift_detectors and repeat",
                          SPAN_ARGS(p->word));
}

static prism_status read_model(model_parser *p) {
    TRY(ALLOCATE(&p->model, 1));
    TRY(ARRAY_PUSH(&p->model->loops, (model_loop){.repetitions = 1}));
    while (stim_find_instruction(&p->in)) {
        TRY(*p->in.next == '}' ? close_repeat(p) : read_instruction(p));
    }
    if (p->depth > 0) {
        return MALFORMED(&p->in, p->open[p->depth].at, "this repeat block has no closing '}'");
    }
    end_body(p);
    p->model->num_detectors = p->open[0].detectors;
    return PRISM_OK;
}

prism_status prism_error_model_parse(const char *text, size_t length, const char *name,
                                     prism_error_model **model) {
    REQUIRE_POINTER(model);
    *model = NULL;
    REQUIRE_POINTER(text);
    name = name ? name : "<input>";
    TRY(source_check_size(name, length));
    span source = {text, (uint32_t)length};
    TRY(source_prepare(&source, name));
    model_parser p = {.in = stim_text_start(source, name)};
    const prism_status status = read_model(&p);
    number_reader_free(&p.in.numbers);
    if (status == PRISM_OK) {
        *model = p.model;
    } else {
        prism_error_model_destroy(p.model);
    }
    return status;
}

prism_status prism_error_model_read_file(const char *path, prism_error_model **model) {
    REQUIRE_POINTER(model);
    *model = NULL;
    REQUIRE_POINTER(path);
    text_buffer text = {0};
    prism_status status = source_read_file(path, 0, &text);
    if (status == PRISM_OK) {
        status = prism_error_model_parse(text.items, text.count, path, model);
    }
    free(text.items);
    return status;
}
