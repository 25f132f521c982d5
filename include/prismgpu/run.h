/* Running a whole circuit for its counts.
 *
 * The counts are a function of the circuit, the shots, the seed, the backend and `keep_state`: not
 * of the device, the threads or the memory budget. Unused qubits are not simulated.
 *
 * On the statevector, measurements that nothing depends on are drawn together at the end. Any other
 * measurement or reset splits the shots between its outcomes, so cost follows the distinct
 * branches.
 *
 * The stabilizer backend runs every shot, and shot i is a function of the circuit, the seed and i.
 * Sweep bits are 0. A shot may have 2^31 measurements and 2^40 operations (instructions and their
 * targets, with every REPEAT unrolled), and a run about 2^44 operations.
 *
 * The sampler backend counts the very shots that sampler.h gives for the same circuit and seed,
 * up to 2^50 of them. It leaves out the numbers of EXP_VAL, which the stabilizer backend refuses.
 *
 * A run counts every shot, so a circuit with a DISCARD is UNSUPPORTED: see sampler.h for those.
 *
 * Threads: any number of runs may share a context and a circuit. Any number of threads may read a
 * result at once. */
#ifndef PRISMGPU_RUN_H
#define PRISMGPU_RUN_H

#include "prismgpu/circuit.h"
#include "prismgpu/statevector.h"

#define PRISM_MAX_SHOTS (UINT64_C(1) << 53)

typedef enum prism_backend {
    /* The one that is estimated to be quickest, from the circuit and the shots alone; see
     * docs/routing.md. With `keep_state`, the statevector. */
    PRISM_BACKEND_AUTO = 0,
    PRISM_BACKEND_STATEVECTOR = 1, /* any OpenQASM circuit */
    PRISM_BACKEND_STABILIZER = 2,  /* any Clifford circuit, in either format */
    PRISM_BACKEND_SAMPLER = 3      /* a Stim circuit, or OpenQASM as in docs/openqasm.md */
} prism_backend;

/* Every field but `shots` has its default at zero. */
typedef struct prism_run_options {
    uint64_t shots; /* 0 to PRISM_MAX_SHOTS */
    prism_backend backend;

    /* Without a seed, the system's entropy gives one below 2^53, which the summary reports. */
    bool has_seed;
    uint64_t seed;

    /* Bytes for the statevectors of branches that wait their turn; those that do not fit are
     * computed again. The default is half of the memory that is free beside the state. */
    bool has_branch_memory;
    uint64_t branch_memory;

    /* Keeps the statevector before the final measurements, idle qubits included. A measurement is
     * final if no gate or reset follows on its qubit and no condition reads its bit. If another
     * one, or a reset, can go either way, the shots share no single state: the run is then refused
     * unless `shots` is 1, and the state is that of the one shot. */
    bool keep_state;

    prism_progress_callback progress; /* its fraction is an estimate, and never falls */
    void *progress_user;
} prism_run_options;

typedef struct prism_run_summary {
    const char *backend; /* "statevector", "stabilizer" or "sampler" */
    prism_device device;
    const char *reason; /* why that device */
    uint64_t shots, seed;
    struct {
        uint32_t qubits; /* that were simulated; on the sampler, the circuit's */

        /* On the statevector, and otherwise 0. */
        uint64_t passes, steps; /* as in prism_statevector_stats, over all branches */
        uint64_t branches;      /* distinct histories of mid-circuit outcomes */
        uint64_t replays;       /* branches computed again for lack of memory */

        /* On the stabilizer backend, and otherwise 0. */
        uint64_t gates, measurements, batches,
            panels;        /* as in prism_tableau_stats, over all shots */
        uint32_t tableaux; /* that shared the shots */

        /* On the sampler, as in prism_sampler_info, and otherwise 0. */
        uint64_t fair_bits, mechanisms, weight;
        double faults_per_shot;
        uint32_t peak_active_qubits;
    } plan;
    struct {            /* these add up to the time of the call */
        double setup;   /* loading CUDA and the kernels, if this run did so */
        double compile; /* planning, which on a tableau includes drawing the noise */
        double execute; /* all the rest */
    } seconds;
    const char *backend_reason; /* why that backend */
} prism_run_summary;

typedef struct prism_result prism_result;

/* `context` may be NULL, for a private one made from the environment. The caller destroys the
 * result, which outlives the circuit and the context. On failure `*result` is NULL.
 * Errors: ARGUMENT; MEMORY, before allocating a state that is too large, with its need;
 * UNSUPPORTED as told at `keep_state`, and before any work for a circuit that the backend cannot
 * run or that passes its limits; CANCELLED; NO_GPU in force mode; DEVICE; SYSTEM. */
PRISM_API prism_status prism_run(prism_context *context, const prism_circuit *circuit,
                                 const prism_run_options *options, prism_result **result);

/* NULL is ignored. */
PRISM_API void prism_result_destroy(prism_result *result);

/* The rest need a valid result and an `index` below prism_result_num_outcomes(), and cannot fail.
 * What they point to lives as long as the result. */

PRISM_API const prism_run_summary *prism_result_summary(const prism_result *result);

/* The distinct values of the classical bits that occurred, in ascending order of their keys. A bit
 * that nothing wrote is 0, so a circuit without measurements has one outcome. */
PRISM_API size_t prism_result_num_outcomes(const prism_result *result);
PRISM_API uint64_t prism_result_count(const prism_result *result, size_t index);

/* Classical bit c is bit c % 64 of word c / 64. For Stim, it is entry c of the record. */
PRISM_API const uint64_t *prism_result_bits(const prism_result *result, size_t index);

/* Writes Qiskit's key: bit 0 rightmost, the last-declared register leftmost, a space between
 * registers. For Stim it is the record, first measurement first. `key` has room for
 * prism_result_key_length() characters and a terminator. */
PRISM_API size_t prism_result_key_length(const prism_result *result);
PRISM_API void prism_result_key(const prism_result *result, size_t index, char *key);

/* Hands over the state that `keep_state` asked for, which the caller then destroys. NULL if none
 * was kept or it is already taken. No other thread may use the result meanwhile. */
PRISM_API prism_statevector *prism_result_take_state(prism_result *result);

#endif
