#include "script.h"

#include <inttypes.h>
#include <stdarg.h>

static const char LETTERS[] = "IXZY";

__attribute__((format(printf, 2, 3))) static void say(script *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(self->stream, format, arguments);
    va_end(arguments);
}

static void say_product(script *self, product paulis, const char *joint) {
    for (size_t i = 0; i < paulis.count; i++) {
        say(self, "%s%c%u", i ? joint : "", LETTERS[paulis.terms[i].pauli], paulis.terms[i].qubit);
    }
    say(self, "\n");
}

static void push(script *self, step next) {
    MUST(ARRAY_PUSH(&self->steps, next));
    self->counts.records += next.kind == STEP_RECORD;
    self->counts.detectors += next.kind == STEP_DETECTOR;
    self->counts.sources +=
        next.kind == STEP_RECORD || next.kind == STEP_RESET || next.probability > 0;
}

script *script_create(uint32_t qubits) {
    script *self = zeroed(1, sizeof *self);
    self->qubits = qubits;
    self->counts.sources = qubits;
    self->stream = open_memstream(&self->text, &self->text_bytes);
    say(self, "TICK\n");
    return self;
}

void script_destroy(script *self) {
    (void)fclose(self->stream);
    free(self->text);
    free(self->steps.items);
    free(self);
}

prism_sampler *script_compile(script *self, prism_context *context, prism_compile_options options) {
    (void)fflush(self->stream);
    prism_circuit *circuit = NULL;
    prism_sampler *sampler = NULL;
    MUST(prism_circuit_parse(self->text, self->text_bytes, "script", &circuit));
    if (prism_sampler_compile(context, circuit, &options, &sampler) != PRISM_OK) {
        ck_abort_msg("%s, in\n%.3000s", prism_last_error(), self->text);
    }
    prism_circuit_destroy(circuit);
    return sampler;
}

product single(uint32_t qubit, prism_pauli pauli) {
    return (product){{{qubit, pauli}}, 1};
}

void script_gate(script *self, placed_gate gate) {
    say(self, "%s %u", prism_clifford_name(gate.gate), gate.a);
    if (gate.b != gate.a) {
        say(self, " %u", gate.b);
    }
    say(self, "\n");
    push(self, (step){STEP_GATE, .gate = gate});
}

void script_phase(script *self, product paulis, bool dagger, bool negated) {
    say(self, "%s %s", dagger ? "SPP_DAG" : "SPP", negated ? "!" : "");
    say_product(self, paulis, "*");
    push(self, (step){STEP_PHASE, .paulis = paulis, .inverted = dagger != negated});
}

void script_reset(script *self, prism_pauli_term term) {
    say(self, "R%c %u\n", LETTERS[term.pauli], term.qubit);
    push(self, (step){STEP_RESET, .paulis = {{term}, 1}});
}

void script_measure(script *self, const char *name, product paulis, bool inverted, double noise) {
    say(self, "%s(%.17g) ", name, noise);
    if (paulis.count == 0) {
        say(self, "%d\n", inverted);
    } else if (strcmp(name, "MPP") == 0) {
        say(self, "%s", inverted ? "!" : "");
        say_product(self, paulis, "*");
    } else {
        for (size_t i = 0; i < paulis.count; i++) {
            say(self, "%s%u ", inverted && i == 0 ? "!" : "", paulis.terms[i].qubit);
        }
        say(self, "\n");
    }
    push(self, (step){STEP_RECORD, .paulis = paulis, .inverted = inverted});
    if (noise > 0) {
        push(self, (step){.kind = STEP_CHANNEL});
        push(self, (step){STEP_OUTCOME, .inverted = true, .probability = noise});
    }
    if (name[1] == 'R') {
        push(self, (step){STEP_RESET, .paulis = paulis});
    }
}

void script_control(script *self, script_step_kind kind, uint64_t number, prism_pauli_term term,
                    bool bit_last) {
    const char *bit = kind == STEP_SWEEP ? "sweep[" : "rec[-";
    if (bit_last) {
        const char *const names[] = {"", "XCZ", "CZ", "YCZ"};
        say(self, "%s %u %s%" PRIu64 "]\n", names[term.pauli], term.qubit, bit, number);
    } else {
        say(self, "C%c %s%" PRIu64 "] %u\n", LETTERS[term.pauli], bit, number, term.qubit);
    }
    push(self, (step){kind, .paulis = {{term}, 1}, .number = number});
}

static const prism_pauli STIM_ORDER[] = {PRISM_PAULI_I, PRISM_PAULI_X, PRISM_PAULI_Y,
                                         PRISM_PAULI_Z};

void script_channel(script *self, const channel *noise, uint32_t a, uint32_t b) {
    say(self, "%s", noise->name);
    for (size_t i = 0; i < noise->num_arguments; i++) {
        say(self, "%c%.17g", i ? ',' : '(', noise->arguments[i]);
    }
    say(self, ") %u", a);
    if (b != a) {
        say(self, " %u", b);
    }
    say(self, "\n");
    if (noise->heralded) {
        push(self, (step){.kind = STEP_RECORD});
    }
    push(self, (step){.kind = STEP_CHANNEL});
    for (size_t i = 0; i < ARRAY_LENGTH(noise->outcomes); i++) {
        const product paulis = {{{b, STIM_ORDER[i % 4]}, {a, STIM_ORDER[i / 4]}}, a == b ? 1 : 2};
        if (noise->outcomes[i] > 0) {
            push(self, (step){STEP_OUTCOME, .paulis = paulis, .inverted = noise->heralded,
                              .probability = noise->outcomes[i]});
        }
    }
}

void script_error(script *self, prism_pauli_term term, double probability) {
    const char *const names[] = {"I_ERROR", "X_ERROR", "Z_ERROR", "Y_ERROR"};
    channel noise = {names[term.pauli], {probability}, .num_arguments = 1};
    for (size_t i = 0; i < ARRAY_LENGTH(STIM_ORDER); i++) {
        noise.outcomes[i] = STIM_ORDER[i] == term.pauli ? probability : 0;
    }
    script_channel(self, &noise, term.qubit, term.qubit);
}

void script_depolarize(script *self, uint32_t a, uint32_t b, double probability) {
    channel noise = {a == b ? "DEPOLARIZE1" : "DEPOLARIZE2", {probability}, .num_arguments = 1};
    const int errors = a == b ? 3 : 15;
    for (int i = 1; i <= errors; i++) {
        noise.outcomes[i] = probability / errors;
    }
    script_channel(self, &noise, a, b);
}

void script_correlated(script *self, product paulis, double probability, bool is_else) {
    say(self, "%s(%.17g) ", is_else ? "ELSE_CORRELATED_ERROR" : "E", probability);
    say_product(self, paulis, " ");
    if (!is_else) {
        push(self, (step){.kind = STEP_CHAIN});
        self->in_chain = true;
    }
    push(self, (step){STEP_LINK, .paulis = paulis, .probability = probability});
}

void script_detector(script *self, const uint64_t *lookbacks, size_t count) {
    say(self, "DETECTOR");
    push(self, (step){.kind = STEP_DETECTOR});
    for (size_t i = 0; i < count; i++) {
        say(self, " rec[-%" PRIu64 "]", lookbacks[i]);
        push(self, (step){STEP_INCLUDE, .number = lookbacks[i]});
    }
    say(self, "\n");
}

void script_observable(script *self, uint32_t index, uint64_t lookback, product paulis) {
    say(self, "OBSERVABLE_INCLUDE(%u) ", index);
    if (lookback) {
        say(self, "rec[-%" PRIu64 "] ", lookback);
    }
    say_product(self, paulis, " ");
    push(self, (step){STEP_OBSERVABLE, .number = index});
    push(self, (step){STEP_INCLUDE, .paulis = paulis, .number = lookback});
    self->observables = index < self->observables ? self->observables : index + 1;
}

void script_repeat(script *self, uint64_t repetitions) {
    say(self, "REPEAT %" PRIu64 " {\n", repetitions);
    self->in_chain = false;
    self->open_loops[self->depth].step = self->steps.count;
    self->open_loops[self->depth++].before = self->counts;
    push(self, (step){STEP_REPEAT, .number = repetitions});
}

void script_end_repeat(script *self) {
    say(self, "}\n");
    self->in_chain = false;
    const size_t at = self->open_loops[--self->depth].step;
    const script_counts before = self->open_loops[self->depth].before;
    step *loop = &self->steps.items[at];
    loop->length = self->steps.count - at - 1;
    self->counts.records += (loop->number - 1) * (self->counts.records - before.records);
    self->counts.detectors += (loop->number - 1) * (self->counts.detectors - before.detectors);
    self->counts.sources += (loop->number - 1) * (self->counts.sources - before.sources);
}

void script_keep_folded(script *self) {
    const uint64_t repetitions = self->steps.items[self->open_loops[self->depth - 1].step].number;
    const uint64_t pairs = (UINT64_C(1) << 20) / repetitions + 1;
    /* So many would make the text long. */
    const bool looped = pairs > 100000;
    if (looped) {
        say(self, "REPEAT %" PRIu64 " {\n", pairs / 64 + 1);
    }
    say(self, "H");
    for (uint64_t i = 0; i < (looped ? 64 : pairs); i++) {
        say(self, " 0 0");
    }
    say(self, looped ? "\n}\n" : "\n");
    self->in_chain = false;
}
