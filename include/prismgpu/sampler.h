/* Compiled sampling: a noisy circuit of Clifford gates and a few rotations, an error model or a
 * parity matrix is compiled once, and then gives shots at a cost that follows the faults that
 * happen.
 *
 * A shot is a row of output bits, and a real number for each product of an EXP_VAL. Shot i is a
 * function of what was compiled, the seed and i alone: not of the device, the threads, the chunks,
 * or the call that it was part of. Amplitudes, and so the real numbers, agree between devices and
 * instruction sets only to rounding.
 *
 * Ownership: a sampler keeps a reference to its context, and no pointer to anything else.
 * Threads: one thread at a time per sampler; different samplers are independent.
 * Errors: a failed call leaves the sampler usable, and its own output undefined. */
#ifndef PRISMGPU_SAMPLER_H
#define PRISMGPU_SAMPLER_H

#include "prismgpu/circuit.h"
#include "prismgpu/context.h"

typedef struct prism_sampler prism_sampler;

/* In every array of bits here, bit i is bit i % 8 of byte i / 8. */

/* ---- Compiling ----
 * `context` may be NULL, for a private one made from the environment. No GPU is touched yet,
 * unless the noiseless run of a circuit of over 4096 qubits is routed there as a tableau.
 * Errors: ARGUMENT; UNSUPPORTED, for an instruction that cannot be sampled or past a limit; MEMORY.
 */

typedef enum prism_record_kind {
    PRISM_SAMPLE_MEASUREMENTS = 0,
    PRISM_SAMPLE_DETECTORS = 1, /* the detectors, and then the observables */
    /* Those, and then the measurements' real outcomes, to which no reference applies. */
    PRISM_SAMPLE_EVERYTHING = 2
} prism_record_kind;

typedef enum prism_reference_kind {
    /* As Stim: measurements are real outcomes, and detectors are flips against a noiseless run. */
    PRISM_REFERENCE_NOISELESS = 0,
    /* Measurements are flips alone (Stim's skip_reference_sample); detectors are raw parities.
     * An observable with Pauli targets has none, so here and below it is UNSUPPORTED. */
    PRISM_REFERENCE_NONE = 1,
    /* Measurements are flips XOR `reference`; detectors are raw parities XOR `reference`. */
    PRISM_REFERENCE_GIVEN = 2
} prism_reference_kind;

/* Zero is the default for every field. */
typedef struct prism_compile_options {
    prism_record_kind record;
    prism_reference_kind reference_kind;
    const uint8_t *reference;
    uint64_t reference_bits; /* must equal the outputs, less PRISM_SAMPLE_EVERYTHING's last ones */
    /* The sweep bits of every shot; those not given are 0. The noiseless run has them all 0. */
    const uint8_t *sweep;
    uint64_t sweep_bits;
    /* Gives only shots in which exactly `faults` noise sites fire, as likely as they are among
     * such shots. ARGUMENT if there are none. */
    bool exact_faults;
    uint64_t faults;
} prism_compile_options;

/* The measurements of an OpenQASM circuit are in the order in which they run.
 * `options` may be NULL. */
PRISM_API prism_status prism_sampler_compile(prism_context *context, const prism_circuit *circuit,
                                             const prism_compile_options *options,
                                             prism_sampler **sampler);

/* outputs = reference ^ M sources, where source j is 1 with probabilities[j], independently, and
 * flips outputs[starts[j]] .. outputs[starts[j + 1] - 1]. A probability of 0.5 is a fair bit. */
typedef struct prism_parity_matrix {
    uint32_t num_outputs;
    uint32_t num_observables; /* how many of the last outputs count as observables */
    size_t num_sources;
    const double *probabilities;
    const size_t *starts;
    const uint32_t *outputs;
    const uint8_t *reference; /* or NULL, for zeros */
} prism_parity_matrix;

PRISM_API prism_status prism_sampler_from_matrix(prism_context *context,
                                                 const prism_parity_matrix *matrix,
                                                 prism_sampler **sampler);

/* NULL is ignored. */
PRISM_API void prism_sampler_destroy(prism_sampler *sampler);

typedef struct prism_sampler_info {
    /* A shot's outputs, in this order, and then `num_measurements`. */
    uint64_t num_detectors; /* or measurements, or a matrix's outputs that are no observables */
    uint64_t num_observables;
    uint64_t num_errors;  /* of an error model that was compiled to report them */
    uint64_t num_outputs; /* all of them */
    /* With every loop unrolled. */
    uint64_t fair_bits, mechanisms; /* together, the rank */
    uint64_t weight;                /* bits that those flip, and XORs that carry the flips on */
    double faults_per_shot;
    double compile_seconds;
    uint64_t num_measurements; /* the last outputs of PRISM_SAMPLE_EVERYTHING, and otherwise 0 */
    uint64_t num_expectations; /* real numbers in a shot, from EXP_VAL */
    /* With `exact_faults`: the sites, and the probability that just that many fire. */
    uint64_t noise_sites;
    double exact_faults_probability;
    uint32_t qubits; /* that a circuit names */
    /* The dense program of a circuit with rotations, which a shot runs unless its path is known. */
    uint32_t peak_active_qubits;
    uint64_t dense_operations; /* promotions, rotations, measurements and expectations */
    uint64_t signature_bits;   /* of the noise, on which the program depends */
    double amplitude_visits;
    uint64_t dense_bytes; /* for one shot */
    /* A bit for each detector that is a DISCARD. NULL if there is none, and for measurements. */
    const uint8_t *always_postselected;
} prism_sampler_info;

/* Lives as long as the sampler. */
PRISM_API const prism_sampler_info *prism_sampler_get_info(const prism_sampler *sampler);

/* ---- Sampling ----
 * Each call routes itself by the PRISM_GPU_BTS_* thresholds and PRISM_GPU_DENSE_MIN_WORK.
 * Only prism_sampler_stream_accepted() and prism_sampler_count() postselect. The others give every
 * shot, and a DISCARD is a detector like any other there.
 * Errors: ARGUMENT; MEMORY; CANCELLED; NO_GPU in force mode; DEVICE. */

/* Shots first_shot .. first_shot + shots - 1, all below 2^53. */
typedef struct prism_shots {
    uint64_t shots, first_shot, seed;
    uint64_t chunk_shots; /* the most to work on at once, or 0 for the library's choice */
    prism_progress_callback progress; /* or NULL */
    void *progress_user;
    bool skip_expectations; /* leaves them out of a prism_shot_bits, which saves their time */
} prism_shots;

/* A seed below 2^53 from the system's entropy. Errors: SYSTEM. */
PRISM_API prism_status prism_random_seed(uint64_t *seed);

typedef enum prism_bit_layout {
    PRISM_SHOT_MAJOR = 0,  /* a row for each shot, as in Stim's b8 format */
    PRISM_OUTPUT_MAJOR = 1 /* a row for each output, with a bit for each shot */
} prism_bit_layout;

/* Row r starts at byte r * stride. The bits that fill up a row's last byte are 0. */
typedef struct prism_shot_bits {
    const uint8_t *data;
    size_t stride;
    uint64_t first_shot, shots;
    /* In either layout, `num_expectations` for each shot in turn. NULL if none or skipped. */
    const double *expectations;
    /* Of each accepted shot, ascending. NULL from the calls that give every shot. */
    const uint64_t *shot_numbers;
} prism_shot_bits;

/* Writes the rows to host memory, and nothing between them. */
PRISM_API prism_status prism_sampler_sample(prism_sampler *sampler, const prism_shots *shots,
                                            prism_bit_layout layout, uint8_t *data, size_t stride);

/* Also writes `num_expectations` numbers for each shot in turn, unless `expectations` is NULL. */
PRISM_API prism_status prism_sampler_sample_with_expectations(prism_sampler *sampler,
                                                              const prism_shots *shots,
                                                              prism_bit_layout layout,
                                                              uint8_t *data, size_t stride,
                                                              double *expectations);

/* Gets the chunks in order, on the calling thread. A chunk is valid only during the call, and never
 * empty. False cancels. */
typedef bool (*prism_chunk_callback)(void *user, const prism_shot_bits *chunk);

/* Memory does not grow with the shots. All chunks but the last have a multiple of 64 shots, unless
 * `chunk_shots` is less. */
PRISM_API prism_status prism_sampler_stream(prism_sampler *sampler, const prism_shots *shots,
                                            prism_bit_layout layout, prism_chunk_callback callback,
                                            void *user);

/* Streams, shot-major and in chunks of any length, only those of the shots that set no detector of
 * `postselect` or of `always_postselected`. `postselect` has a bit for each detector, or is NULL.
 */
PRISM_API prism_status prism_sampler_stream_accepted(prism_sampler *sampler,
                                                     const prism_shots *shots,
                                                     const uint8_t *postselect,
                                                     prism_chunk_callback callback, void *user);

/* Samples on the GPU whatever the thresholds say, and waits. bits->data and bits->expectations are
 * device addresses in the primary context, and the stride is a multiple of 4. The sampler owns that
 * memory, which is valid until this is called again. Errors: also NO_GPU. */
PRISM_API prism_status prism_sampler_sample_on_device(prism_sampler *sampler,
                                                      const prism_shots *shots,
                                                      prism_bit_layout layout,
                                                      prism_shot_bits *bits);

/* Zero is the default for every field. */
typedef struct prism_count_options {
    /* A bit for each detector: a shot that sets one, or one of `always_postselected`, is discarded.
     */
    const uint8_t *postselect;
    bool one_observable; /* a logical error is a flip of `observable`, not of any */
    uint64_t observable;
    uint64_t *detector_ones;   /* if not NULL, gets a count for each detector, over all shots */
    uint64_t *observable_ones; /* and for each observable, over the accepted shots */
} prism_count_options;

typedef struct prism_tally {
    uint64_t shots, discarded, accepted;
    uint64_t logical_errors; /* among the accepted */
} prism_tally;

/* The tally of the very shots that the calls above give, made where they are drawn.
 * `options` may be NULL. */
PRISM_API prism_status prism_sampler_count(prism_sampler *sampler, const prism_shots *shots,
                                           const prism_count_options *options, prism_tally *tally);

/* The distinct rows of bits, in ascending order as little-endian numbers, and how often each
 * occurred. */
typedef struct prism_histogram {
    size_t count;
    size_t stride; /* bytes from one outcome to the next */
    uint8_t *outcomes;
    uint64_t *counts;
} prism_histogram;

/* Memory follows the distinct outcomes. The caller frees them with prism_histogram_free(). */
PRISM_API prism_status prism_sampler_histogram(prism_sampler *sampler, const prism_shots *shots,
                                               prism_histogram *histogram);
PRISM_API void prism_histogram_free(prism_histogram *histogram);

/* Of the latest call that sampled. It lives until the next. */
typedef struct prism_sampling_report {
    prism_device device;
    const char *reason;
    double setup_seconds;   /* loading CUDA, cuRAND and the kernels, if that call did so */
    double execute_seconds; /* all the rest, callbacks included */
    /* Parts of that, for a circuit with rotations or with `exact_faults`; otherwise 0. */
    double noise_seconds, dense_seconds, output_seconds;
    uint64_t dense_runs; /* shots that evolved amplitudes; this follows the device and the cache */
} prism_sampling_report;

PRISM_API const prism_sampling_report *prism_sampler_get_report(const prism_sampler *sampler);

#endif
