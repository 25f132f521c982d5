/* Networks of noise sites in which every outcome flips a bit of its own, and drawing their rows. */
#ifndef TESTS_SAMPLER_SITE_LISTS_H
#define TESTS_SAMPLER_SITE_LISTS_H

#include "backends/sampler/exact_faults_parts.h"
#include "harness/harness.h"

enum { MOST_OUTCOMES = 15, SEED = 7 };

/* `sites` alike. Outcomes past the last have probability 0. */
typedef struct site_kind {
    uint32_t sites;
    double probabilities[MOST_OUTCOMES];
} site_kind;

typedef struct site_list {
    site_kind *kinds;
    size_t count;
    uint32_t sites, outputs;
    network *net;
} site_list;

/* The bits go site by site. The list of kinds ends with one that has no sites. */
site_list list_of(const site_kind *kinds);
void list_free(site_list *list);
uint32_t outcomes_of(const site_kind *kind);
long double probability_of(const site_kind *kind);

/* A test's fixture. The stream is NULL on the CPU. */
void set_up(void);
void tear_down(void);
extern gpu_stream *stream;

void *zeroed(size_t count, size_t item_bytes);
gpu_buffer uploaded(const void *host, size_t bytes);
exact_faults *created(const network *net, uint64_t k);

/* The rows are on the host. A GPU draws them too, and must agree with the CPU. */
void draw_into(exact_faults *faults, uint64_t seed, shot_rows rows);
/* The first shots of SEED. The caller frees their words. */
shot_rows drawn(exact_faults *faults, uint64_t shots, uint32_t outputs);

/* The tolerance is relative. */
void assert_probability(const exact_faults *faults, long double expected, double tolerance);
void assert_fits(const double *observed, const double *means, size_t size);

#endif
