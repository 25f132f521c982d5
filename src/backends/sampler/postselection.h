/* Which detectors discard a shot. */
#ifndef BACKENDS_SAMPLER_POSTSELECTION_H
#define BACKENDS_SAMPLER_POSTSELECTION_H

#include "prismgpu/sampler.h"

/* Those of `postselect`, which may be NULL, and the DISCARDs, as mask_from_bytes() gives them. */
prism_status postselection_mask(const prism_sampler_info *info, const uint8_t *postselect,
                                uint32_t **mask);

#endif
