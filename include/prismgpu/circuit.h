/* A circuit, read from OpenQASM 2 or 3 or from Stim's format, whichever the text is.
 * docs/openqasm.md and docs/stim-format.md have the languages and their limits.
 *
 * OpenQASM's qubits and classical bits are numbered from 0 through their registers, in order of
 * declaration. A Stim circuit has no registers and no classical bits, but a record of measurements,
 * and one more qubit than the highest that it names.
 *
 * Ownership: the caller destroys the circuit, which keeps no pointer to what it was read from.
 * Threads: a circuit never changes, so any number of threads may use it at once.
 * Errors: PARSE for a malformed circuit and UNSUPPORTED for what is not supported or past a limit,
 * both as "name:line:column: cause"; ARGUMENT for a NULL pointer; MEMORY. `*circuit` is then NULL.
 */
#ifndef PRISMGPU_CIRCUIT_H
#define PRISMGPU_CIRCUIT_H

#include "prismgpu/base.h"

typedef struct prism_circuit prism_circuit;

typedef enum prism_circuit_format { PRISM_FORMAT_OPENQASM, PRISM_FORMAT_STIM } prism_circuit_format;

/* Bits first .. first + size - 1. The name lives as long as the circuit. */
typedef struct prism_register {
    const char *name;
    uint32_t first, size;
} prism_register;

/* Reads `length` bytes of text, which need no terminator. Messages call the text `name`, or
 * "<input>" if that is NULL. Never touches the file system: only the built-in libraries of gates
 * can be included. */
PRISM_API prism_status prism_circuit_parse(const char *text, size_t length, const char *name,
                                           prism_circuit **circuit);

/* Reads a file, and those that it includes, each relative to the file that names it.
 * Errors: also SYSTEM, if a file cannot be read. */
PRISM_API prism_status prism_circuit_read_file(const char *path, prism_circuit **circuit);

/* The value of one of OpenQASM 3's `input` variables. */
typedef struct prism_input {
    const char *name;
    double value;
} prism_input;

/* As the two above, with a value for each `input`. The circuit keeps no pointer to them.
 * Errors: also ARGUMENT, by name, for an input that is missing, unknown, given twice, not finite or
 * outside its type. */
PRISM_API prism_status prism_circuit_parse_with_inputs(const char *text, size_t length,
                                                       const char *name, const prism_input *inputs,
                                                       size_t num_inputs, prism_circuit **circuit);
PRISM_API prism_status prism_circuit_read_file_with_inputs(const char *path,
                                                           const prism_input *inputs,
                                                           size_t num_inputs,
                                                           prism_circuit **circuit);

/* NULL is ignored. */
PRISM_API void prism_circuit_destroy(prism_circuit *circuit);

/* The rest need a valid circuit, and cannot fail. */

PRISM_API prism_circuit_format prism_circuit_get_format(const prism_circuit *circuit);
PRISM_API uint32_t prism_circuit_num_qubits(const prism_circuit *circuit);
PRISM_API uint32_t prism_circuit_num_clbits(const prism_circuit *circuit);

/* The `*count` registers, in order of declaration. The array lives as long as the circuit. */
PRISM_API const prism_register *prism_circuit_quantum_registers(const prism_circuit *circuit,
                                                                size_t *count);
PRISM_API const prism_register *prism_circuit_classical_registers(const prism_circuit *circuit,
                                                                  size_t *count);

/* Gates, measurements, resets and conditions, with gate definitions and whole registers expanded.
 * Barriers and delays do not count. For Stim, this is only a measure of size: REPEAT stays folded.
 */
PRISM_API size_t prism_circuit_num_instructions(const prism_circuit *circuit);

/* Applications of gates, and measurements. For Stim, every REPEAT counts as unrolled, and the
 * measurements are the length of the record, with padding and heralds. U3, CCZ and CCX count as
 * the rotations that they are made of. */
PRISM_API size_t prism_circuit_num_gates(const prism_circuit *circuit);
PRISM_API size_t prism_circuit_num_measurements(const prism_circuit *circuit);

/* As Stim counts them, with every REPEAT unrolled; 0 for OpenQASM. Observables and sweep bits are
 * one more than the highest index in use. A DISCARD is a detector. */
PRISM_API uint64_t prism_circuit_num_detectors(const prism_circuit *circuit);
PRISM_API uint32_t prism_circuit_num_observables(const prism_circuit *circuit);
PRISM_API uint32_t prism_circuit_num_sweep_bits(const prism_circuit *circuit);

/* The real numbers in a shot: one for each product of an EXP_VAL, with every REPEAT unrolled. */
PRISM_API uint64_t prism_circuit_num_expectations(const prism_circuit *circuit);

/* Whether any of the detectors is a DISCARD. */
PRISM_API bool prism_circuit_has_discards(const prism_circuit *circuit);

#endif
