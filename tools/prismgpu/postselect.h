/* The list of detectors that --postselect takes. */
#ifndef PRISMGPU_POSTSELECT_H
#define PRISMGPU_POSTSELECT_H

#include <stdbool.h>
#include <stdint.h>

/* Gives a bit for each detector, or complains. The caller frees `*mask` in any case. */
bool postselect_parse(const char *list, uint64_t detectors, uint8_t **mask);

#endif
